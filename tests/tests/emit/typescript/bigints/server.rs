//! A server of the ledger, on the real serde types.

use std::net::SocketAddr;

use serde_json::json;
use tokio::runtime::Runtime;
use wiredrift_rpc::peer::{Limits, Router};
use wiredrift_rpc::transport::websocket;

use super::ledger::{Amount, Entry, EntryId, Event, Gauge, Key, Plain, client, errors, server};

/// The least integer that `JSON.parse` changes.
const ID: u64 = 9_007_199_254_740_993;

pub fn entry() -> Entry {
    Entry {
        id: EntryId(ID),
        count: 7,
        parent: Some(i64::MIN),
        links: vec![1, u64::MAX],
        seen: [ID - 1, ID].into(),
        totals: [(ID, i64::MAX)].into(),
        pair: (2, 3),
        huge: (u128::MAX, i128::MIN),
        limit: 5,
        offset: ID,
        bounded: ID,
        amounts: vec![
            Amount::Whole(i64::MAX),
            Amount::Whole(1),
            Amount::Float(0.5),
            Amount::Text("1".into()),
        ],
        events: vec![Event::Moved { to: ID }, Event::Counted { to: 4 }],
        ratio: 0.25,
        text: format!("\\\" {ID} \"bigint:1"),
        extra: json!({"long": ID, "short": 1}),
        plain: Some(Plain { id: 1, limit: 2 }),
    }
}

fn router() -> Router {
    Router::new()
        .on_request::<client::Newest>(|(), _| async { Ok(entry()) })
        .on_request::<client::Unmarked>(|(), _| async { Ok(Plain { id: ID, limit: 0 }) })
        .on_request::<client::Measure>(|(), _| async { Ok(Gauge { level: 1e20 }) })
        .on_request::<client::Remind>(|reminder, _| async move { Ok(Key { id: EntryId(reminder.at) }) })
        .on_request::<client::Echo>(|sent, _| async move {
            assert_eq!(sent, entry());
            Ok(sent)
        })
        .on_request::<client::Delete>(|key, context| async move {
            if key.id != EntryId(ID) {
                return Err(errors::Missing(key).into());
            }
            let confirmed = context.peer.call::<server::Confirm>(&key).await.unwrap();
            context.peer.notify::<server::Deleted>(&key).await.unwrap();
            Ok(confirmed == key)
        })
}

/// Serves WebSocket on a free port, until the runtime is dropped.
pub fn start() -> (Runtime, SocketAddr) {
    let runtime = Runtime::new().unwrap();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let address = listener.local_addr().unwrap();
    runtime.spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(async {
                let (_, incoming) = websocket::accept(stream, Limits::default(), |_| true).await.unwrap();
                let _ = router().serve(incoming).await;
            });
        }
    });
    (runtime, address)
}
