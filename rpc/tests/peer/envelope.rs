//! Frames with members of their own.

use serde::{Deserialize, Serialize};
use serde_json::{from_str, from_value, json, to_value};
use tokio::io::AsyncWriteExt;
use wiredrift_rpc::peer::{Event, Limits};
use wiredrift_rpc::transport;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    at: Option<u32>,
}

wiredrift_rpc::protocol! {
    client requests with Stamp {
        Add = "add" (Vec<u8>) -> u8;
    }
    server notifications with Stamp {
        Tick = "tick";
    }
}

#[test]
fn an_envelope_is_read_compared_and_written_back() {
    for method in ["add", "later"] {
        let frame = json!({"at": 5, "jsonrpc": "2.0", "id": 1, "method": method, "params": [1]});
        let request: ClientRequest = from_value(frame.clone()).unwrap();
        assert_eq!(request.envelope().at, Some(5));
        assert_eq!(to_value(request.clone()).unwrap(), frame);
    }
    let tick: ServerNotification = from_str(r#"{"method": "tick", "a\"": [], "at": 5}"#).unwrap();
    assert_eq!(format!("{tick:?}"), "Tick(Stamp { at: Some(5) })");
    assert_ne!(tick, ServerNotification::Tick(Stamp::default()));
    let error = from_str::<ServerNotification>(r#"{"method": "tick", "at": "noon"}"#).unwrap_err();
    assert!(error.to_string().starts_with("invalid frame: invalid type: string"), "{error}");
}

#[tokio::test]
async fn the_peer_delivers_the_envelope() {
    let (mut theirs, ours) = tokio::io::duplex(1024);
    let (reader, writer) = tokio::io::split(ours);
    let (_peer, mut incoming) = transport::lines(reader, writer, Limits::default());
    theirs.write_all(b"{\"method\": \"tick\", \"at\": 5, \"new\": {}}\n").await.unwrap();
    let Some(Event::Notification(tick)) = incoming.next().await else { panic!("expected a notification") };
    assert_eq!(tick.decode(), Ok(ServerNotification::Tick(Stamp { at: Some(5) })));
}
