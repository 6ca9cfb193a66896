use serde_json::{from_value, json};
use wiredrift_protocol::{ExecApprovalRequestEvent, v2};

#[test]
fn the_event_requires_an_approval_id_but_no_turn_id() {
    let mut event = json!({"call_id": "c", "command": ["ls"], "cwd": "/", "parsed_cmd": []});
    let error = from_value::<ExecApprovalRequestEvent>(event.clone()).unwrap_err();
    assert_eq!(error.to_string(), "missing field `approval_id`");

    for (approval_id, is_subcommand) in [("c", false), ("other", true)] {
        event["approval_id"] = json!(approval_id);
        let event: ExecApprovalRequestEvent = from_value(event.clone()).unwrap();
        assert_eq!((event.is_subcommand(), event.turn_id.as_str()), (is_subcommand, ""));
    }
}

#[test]
fn the_v2_request_requires_an_approval_id() {
    let params = json!({"threadId": "t", "turnId": "u", "itemId": "c"});
    let error = from_value::<v2::CommandExecutionRequestApprovalParams>(params).unwrap_err();
    assert_eq!(error.to_string(), "missing field `approvalId`");
}
