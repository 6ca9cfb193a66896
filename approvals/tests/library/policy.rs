use std::time::UNIX_EPOCH;

use pretty_assertions::assert_eq;
use serde_json::{Value, from_value, json};
use wiredrift_approvals::Policy;
use wiredrift_protocol::app_server::ServerRequest;

/// One set of params that fits every request.
fn request(method: &str) -> ServerRequest {
    let params = json!({
        "threadId": "th", "turnId": "tu", "itemId": "i", "approvalId": "a", "callId": "c",
        "conversationId": "67e55044-10b1-426f-9247-bb680e5fe0c8", "cwd": "/", "parsedCmd": [], "fileChanges": {},
        "command": if method == "execCommandApproval" { json!(["ls"]) } else { json!("ls") },
        "permissions": {"network": {"enabled": true}},
        "questions": [], "tool": "t", "arguments": {}, "serverName": "s", "mode": "form",
    });
    from_value(json!({"id": 1, "method": method, "params": params})).unwrap()
}

#[test]
fn each_policy_answers_each_request_as_documented() {
    let decision = |decision| Some(json!({"decision": decision}));
    let declined = Some(json!({"action": "decline", "content": null}));
    let granted = json!({"permissions": {"network": {"enabled": true}, "fileSystem": null}, "scope": "turn"});
    let table: [(_, Option<Value>, _); _] = [
        ("item/commandExecution/requestApproval", decision("decline"), decision("accept")),
        ("item/fileChange/requestApproval", decision("decline"), decision("accept")),
        ("execCommandApproval", decision("denied"), decision("approved")),
        ("applyPatchApproval", decision("denied"), decision("approved")),
        ("item/permissions/requestApproval", None, Some(granted)),
        ("mcpServer/elicitation/request", declined.clone(), declined),
        ("item/tool/requestUserInput", None, None),
        ("item/tool/call", None, None),
        ("not/invented/yet", None, None),
    ];
    for (method, read_only, allow_all) in table {
        assert_eq!(Policy::ReadOnly.answer(&request(method)).ok(), read_only, "{method}");
        assert_eq!(Policy::AllowAll.answer(&request(method)).ok(), allow_all, "{method}");
    }
}

#[test]
fn read_only_and_allow_all_tell_the_time() {
    let now = || UNIX_EPOCH.elapsed().unwrap().as_secs();
    for policy in [Policy::ReadOnly, Policy::AllowAll] {
        let before = now();
        let told = policy.answer(&request("currentTime/read")).unwrap()["currentTimeAt"].as_u64().unwrap();
        assert!((before..=now()).contains(&told));
    }
}

#[test]
fn the_default_refuses_everything_and_names_the_expected_result() {
    for method in ServerRequest::METHODS {
        let error = Policy::default().answer(&request(method)).unwrap_err();
        assert_eq!(error.code, -32000);
        assert_eq!(error.data.unwrap()["method"], *method);
    }
    assert_eq!(
        Policy::default().answer(&request("item/tool/call")).unwrap_err().data,
        Some(json!({"method": "item/tool/call", "expectedResponseType": "DynamicToolCallResponse"}))
    );
}
