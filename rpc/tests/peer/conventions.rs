//! The rules that a table states besides its methods.

use serde_json::{Value, json};
use tokio::sync::mpsc;
use wiredrift_rpc::peer::{Error, Event, Limits, Router};
use wiredrift_rpc::{AsTask, ErrorObject, Side};

use crate::support::{by_hand, notification, request, serve, unless_stuck};

const CANCEL: wiredrift_rpc::conventions::Cancellation = wiredrift_rpc::conventions::Cancellation {
    method: "cancelled",
    member: "requestId",
    needs_reply: false,
    is_manual: false,
    except: &["initialize"],
    revokes: None,
};

/// In the manner of MCP up to 2025-11-25.
pub mod sessions {
    use serde_json::Value;

    wiredrift_rpc::protocol! {
        client requests {
            Initialize = "initialize" -> Value;
            Work = "work" (Value) -> Value task String;
        }
        client notifications { Initialized = "notifications/initialized"; }
        server requests {
            Ask = "ask" -> ();
            Ping = "ping" -> bool;
        }
        conventions {
            client_cancellation: Some(super::CANCEL),
            server_cancellation: Some(super::CANCEL),
            ping: Some("ping"),
            no_batches: true,
            streamable_http: Some(StreamableHttp::Sessions)
        }
    }
}

/// In the manner of MCP 2026-07-28.
pub mod stateless {
    use serde_json::Value;

    wiredrift_rpc::protocol! {
        client requests {
            Call = "tools/call" (Value) -> Value;
            List = "tools/list" -> Value;
            Listen = "listen" -> ();
        }
        conventions {
            client_cancellation: Some(super::CANCEL),
            server_cancellation: Some(Cancellation { revokes: Some("listen"), ..super::CANCEL }),
            streamable_http: Some(StreamableHttp::Stateless { names: &[("tools/call", "name")] }),
        }
    }
}

/// A cancelled request gets a reply, as in ACP, and the client's cancellation needs more than an id.
mod replying {
    wiredrift_rpc::protocol! {
        client requests { Work = "work" -> (); }
        server requests { Ask = "ask" -> (); }
        conventions {
            client_cancellation: Some(Cancellation { is_manual: true, ..super::CANCEL }),
            server_cancellation: Some(Cancellation { needs_reply: true, ..super::CANCEL }),
        }
    }
}

pub fn cancel(id: i64) -> Value {
    json!({"jsonrpc": "2.0", "method": "cancelled", "params": {"requestId": id}})
}

#[tokio::test(start_paused = true)]
async fn a_ping_is_answered_unless_it_has_a_handler() {
    let (ping, pong) =
        (json!({"id": 7, "method": "ping"}), |result| json!({"jsonrpc": "2.0", "id": 7, "result": result}));
    let (peer, incoming, mut remote) = by_hand(Limits::default());
    // This one comes before the conventions are known.
    remote.send(&ping).await;
    assert_eq!(remote.receive().await, None);
    peer.follow(&sessions::CONVENTIONS, Side::Client);
    drop(incoming);
    remote.send(&ping).await;
    assert_eq!(
        [remote.receive().await, remote.receive().await],
        [Some(pong(json!({}))), Some(pong(json!({})))]
    );

    let (_, incoming, mut remote) = by_hand(Limits::default());
    serve(Router::new().on_request::<sessions::server::Ping>(|(), _| async { Ok(true) }), incoming);
    remote.send(&ping).await;
    assert_eq!(remote.receive().await, Some(pong(json!(true))));
}

#[tokio::test(start_paused = true)]
async fn a_dropped_call_is_cancelled_where_the_protocol_allows_it() {
    let (peer, _incoming, mut remote) = by_hand(Limits::default());
    assert!(unless_stuck(peer.call::<sessions::client::Initialize>(&())).await.is_none());
    drop(peer.start::<AsTask<sessions::client::Work>>(&json!({"task": {}})).unwrap());
    assert!(unless_stuck(peer.call::<sessions::client::Work>(&json!({}))).await.is_none());
    for id in 1..=3 {
        assert_eq!(remote.receive().await.unwrap()["id"], id);
    }
    assert_eq!(remote.receive().await, Some(cancel(3)));

    let mut batch = peer.batch();
    let task = batch.call::<AsTask<sessions::client::Work>>(&json!({"task": {}})).unwrap();
    let answered = batch.call::<sessions::client::Work>(&json!({})).unwrap();
    batch.send().await.unwrap();
    for id in 4..=5 {
        assert_eq!(remote.receive().await.unwrap()["id"], id, "a batch goes one by one");
        remote.send(json!({"id": 9 - id, "result": "handle"})).await;
    }
    assert_eq!(task.await.unwrap(), "handle");
    drop(answered);
    assert_eq!(remote.receive().await, None);

    let (peer, _incoming, mut remote) = by_hand(Limits::default());
    drop(peer.start::<replying::client::Work>(&()).unwrap());
    assert_eq!([remote.receive().await.is_some(), remote.receive().await.is_some()], [true, false]);
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_handler_is_dropped_and_replies_only_if_it_must() {
    for needs_reply in [false, true] {
        let (started, mut running) = mpsc::unbounded_channel();
        let handler = move |(), _| {
            let (alive, dropped) = tokio::sync::oneshot::channel::<()>();
            started.send(dropped).unwrap();
            async move {
                let _alive = alive;
                std::future::pending().await
            }
        };
        let router = match needs_reply {
            false => Router::new().on_request::<sessions::server::Ask>(handler),
            true => Router::new().on_request::<replying::server::Ask>(handler),
        };
        let (_, incoming, mut remote) = by_hand(Limits::default());
        serve(router, incoming);
        remote.send(json!({"id": 1, "method": "ask"})).await;
        let mut dropped = running.recv().await.unwrap();
        remote.send(cancel(2)).await;
        assert!(unless_stuck(&mut dropped).await.is_none());
        remote.send(cancel(1)).await;
        assert!(unless_stuck(dropped).await.is_some());
        let code = remote.receive().await.map(|reply| reply["error"]["code"].clone());
        assert_eq!(code, needs_reply.then(|| json!(ErrorObject::CANCELLED)));
    }
}

#[tokio::test(start_paused = true)]
async fn a_request_that_is_read_by_hand_learns_of_its_cancellation() {
    let (peer, mut incoming, mut remote) = by_hand(Limits::default());
    peer.follow(&sessions::CONVENTIONS, Side::Client);
    let ask = json!({"id": 1, "method": "ask"});
    for frame in [&ask, &ask, &cancel(1), &ask] {
        remote.send(frame).await;
    }
    for _ in 0..2 {
        let copy = request(&mut incoming).await;
        assert!(unless_stuck(copy.cancelled()).await.is_some());
        copy.reply_raw(Ok("late"));
    }
    assert_eq!(notification(&mut incoming).await.method(), "cancelled");
    let again = request(&mut incoming).await;
    assert!(unless_stuck(again.cancelled()).await.is_none());
    again.reply_raw(Ok("new"));
    assert_eq!(remote.receive().await.unwrap()["result"], "new");
}

#[tokio::test(start_paused = true)]
async fn the_server_can_end_the_one_kind_of_call_that_the_protocol_names() {
    let (peer, mut incoming, mut remote) = by_hand(Limits::default());
    let listening = peer.start::<stateless::client::Listen>(&()).unwrap();
    let other = peer.start::<stateless::client::List>(&()).unwrap();
    for frame in [
        json!({"error": {"code": 1, "message": "no id"}}),
        cancel(1),
        cancel(2),
        json!({"id": 2, "result": 2}),
    ] {
        remote.send(frame).await;
    }
    assert!(matches!(listening.await, Err(Error::Remote(error)) if error.code == ErrorObject::CANCELLED));
    assert_eq!(other.await.unwrap(), 2);
    assert!(matches!(incoming.next().await, Some(Event::Fault(fault)) if fault.ends_with("no id (code 1)")));
}

#[tokio::test(start_paused = true)]
async fn a_second_table_adds_extension_methods_in_both_directions() {
    mod extension {
        wiredrift_rpc::protocol! {
            server requests { Ask = "_ask" -> u8; }
            server notifications { Tell = "_tell"; }
        }
    }
    let router = Router::new()
        .on_request::<extension::server::Ask>(|(), _| async { Ok(1) })
        .on_request::<sessions::server::Ask>(|(), _| async { Ok(()) })
        .on_notification::<extension::server::Tell>(|(), context| async move {
            let answer = context.peer.call_raw("_asked", &()).await.unwrap();
            context.peer.notify_raw("_told", &[answer]).await.unwrap();
        });
    let (_, incoming, mut remote) = by_hand(Limits::default());
    serve(router, incoming);
    for (frame, member, expected) in [
        (json!({"id": 1, "method": "_ask"}), "result", json!(1)),
        (json!({"id": 2, "method": "ping"}), "result", json!({})),
        (json!({"method": "_tell"}), "method", json!("_asked")),
        (json!({"id": 1, "result": 5}), "params", json!([5])),
    ] {
        remote.send(frame).await;
        assert_eq!(remote.receive().await.unwrap()[member], expected);
    }
}
