use pretty_assertions::assert_eq;
use serde_json::{Value, from_value, json};
use uuid::Uuid;
use wiredrift_protocol::{ConversationChange, ConversationNotification, NotificationMessage};
use wiredrift_rpc::RawNotification;

fn from_frame(frame: Value) -> Result<NotificationMessage, String> {
    NotificationMessage::try_from(from_value::<RawNotification>(frame).unwrap())
        .map_err(|error| error.to_string())
}

fn assert_forms(message: NotificationMessage, flat: Value, frame: Value) {
    assert_eq!(message.to_string(), flat["method"]);
    assert_eq!(json!(message), flat);
    assert_eq!(from_value::<NotificationMessage>(flat).unwrap(), message);
    assert_eq!(json!(RawNotification::from(message.clone())), frame);
    assert_eq!(from_frame(frame), Ok(message));
}

#[test]
fn a_conversation_notice_maps_both_ways() {
    let id = Uuid::from_u128(7);
    let change = ConversationChange::Initialized { model: "m".into() };
    assert_forms(
        NotificationMessage::Conversation(ConversationNotification { conversation_id: id, change }),
        json!({"method": "conversation", "conversation_id": id, "type": "initialized", "model": "m"}),
        json!({
            "jsonrpc": "2.0",
            "method": "conversation",
            "params": {"conversation_id": id, "type": "initialized", "model": "m"},
        }),
    );
}

#[test]
fn a_notice_without_params_maps_both_ways() {
    assert_forms(
        NotificationMessage::ShutdownComplete,
        json!({"method": "shutdown_complete"}),
        json!({"jsonrpc": "2.0", "method": "shutdown_complete"}),
    );
    let null_params = json!({"jsonrpc": "2.0", "method": "shutdown_complete", "params": null});
    assert_eq!(from_frame(null_params), Ok(NotificationMessage::ShutdownComplete));
}

#[test]
fn errors_name_the_method() {
    assert_eq!(from_frame(json!({"method": "reboot"})), Err("unknown notification method `reboot`".into()));
    assert_eq!(
        from_frame(json!({"method": "conversation", "params": {}})),
        Err("invalid params of `conversation`: missing field `conversation_id`".into())
    );
    let flat = from_value::<NotificationMessage>(json!({"method": "reboot"}));
    assert!(flat.unwrap_err().to_string().contains("`reboot`"));
}
