//! Untyped frames.

use serde_json::{Value, json};
use wiredrift_rpc::{ErrorObject, FrameKind, Message, Presence, RequestId, Response};

fn read(frame: &Value) -> Result<Message, String> {
    serde_json::from_value(frame.clone()).map_err(|error| error.to_string())
}

#[test]
fn each_kind_of_frame_is_read_and_written_back_with_its_version() {
    for (mut frame, kind) in [
        (json!({"id": 1, "method": "m", "params": [1]}), "Request"),
        (json!({"id": null, "method": "m"}), "Request"),
        (json!({"method": "m", "params": null}), "Notification"),
        (json!({"id": "a", "result": null}), "Response"),
        (json!({"id": null, "error": {"code": -32700, "message": "", "data": null}}), "Response"),
    ] {
        let message = read(&frame).unwrap();
        assert!(format!("{message:?}").starts_with(kind), "{frame}");
        frame["jsonrpc"] = "2.0".into();
        assert_eq!(json!(message), frame);
        assert_eq!(read(&frame), Ok(message));
    }
}

#[test]
fn an_error_wins_over_a_null_result() {
    let frame = json!({"id": 1, "result": null, "error": {"code": 7, "message": "no"}});
    let expected = Response { id: RequestId::from(1), outcome: Err(ErrorObject::new(7, "no")) };
    assert_eq!(read(&frame), Ok(Message::Response(expected)));
}

#[test]
fn an_invalid_frame_is_refused() {
    assert_eq!(read(&json!({"id": 1})).unwrap_err(), "a frame needs a `method`, a `result` or an `error`");
    let without_id = read(&json!({"error": {"code": 1, "message": ""}})).unwrap();
    assert!(matches!(without_id, Message::Response(reply) if reply.id == wiredrift_rpc::RequestId::Null));
    assert_eq!(read(&json!({"result": 1})).unwrap_err(), "missing field `id`");
    assert!(read(&json!([1, "m", null, null, null])).is_err());
    assert!(serde_json::from_value::<Response>(json!({"id": 1, "method": "m"})).is_err());
}

#[test]
fn the_members_decide_the_kind_of_a_frame() {
    for (frame, kind) in [
        (json!({"id": 1, "method": "m", "result": 1, "error": {}}), FrameKind::Request),
        (json!({"id": null, "method": "m"}), FrameKind::Request),
        (json!({"method": "m"}), FrameKind::Notification),
        (json!({"id": 1, "method": null, "result": null, "error": null}), FrameKind::Result),
        (json!({"result": 1}), FrameKind::Result),
        (json!({"id": 1, "result": 1, "error": {}}), FrameKind::Error),
        (json!({"id": 1, "method": null, "error": null}), FrameKind::Invalid),
    ] {
        let member = |name: &str| match frame.get(name) {
            None => Presence::Absent,
            Some(Value::Null) => Presence::Null,
            Some(_) => Presence::Value,
        };
        assert_eq!(FrameKind::of(member), kind, "{frame}");
    }
}
