//! The rules of MCP and ACP that only their prose gives.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift_tests::shared;

/// The line and rule of each finding.
fn found(source: &str, frames: &[(&str, Value)]) -> Vec<String> {
    let line = |(from, frame): &(&str, Value)| format!("{}\n", json!({"from": from, "message": frame}));
    let recording = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&recording, String::from_iter(frames.iter().map(line))).unwrap();
    let findings =
        crate::findings(&shared(&format!("corpus/{source}/schema.json")), &[recording.path().to_owned()]);
    findings
        .iter()
        .map(|finding| format!("{} {}", finding["line"], finding["rule"].as_str().unwrap()))
        .collect()
}

fn request(id: u8, method: &str, params: Value) -> (&'static str, Value) {
    ("client", json!({"id": id, "method": method, "params": params}))
}

fn reply(id: u8, result: Value) -> (&'static str, Value) {
    ("server", json!({"id": id, "result": result}))
}

fn cancel(from: &str, id: u8) -> (&str, Value) {
    (from, json!({"method": "notifications/cancelled", "params": {"requestId": id}}))
}

#[test]
fn only_a_request_with_task_may_be_answered_with_one() {
    let source = shared("corpus/mcp/2025-11-25/schema.json");
    assert_eq!(crate::findings(&source, &[shared("faults/traffic/mcp-task.jsonl")]), [] as [Value; 0]);
    let task =
        json!({"task": {"taskId": "t", "status": "working", "createdAt": "", "lastUpdatedAt": "", "ttl": 1}});
    let (plain, as_task) = (json!({"name": "x"}), json!({"name": "x", "task": {}}));
    for (params, result, is_valid) in [
        (&as_task, &json!({"content": []}), true),
        (&as_task, &json!({"task": {"taskId": 1}}), false),
        (&plain, &task, false),
    ] {
        let found =
            found("mcp/2025-11-25", &[request(1, "tools/call", params.clone()), reply(1, result.clone())]);
        assert_eq!(!found.contains(&"2 invalid-message".into()), is_valid, "{params} {result}");
    }
    let elicit = json!({"mode": "url", "elicitationId": "e", "message": "", "url": "", "task": {}});
    let frames = [
        ("server", request(1, "elicitation/create", elicit).1),
        ("client", reply(1, task).1),
        ("server", json!({"error": {"code": -32700, "message": "an error needs no id"}})),
    ];
    assert_eq!(found("mcp/2025-11-25", &frames), [""; 0]);
}

#[test]
fn all_params_may_have_meta_and_either_side_may_ping() {
    let frames = [
        request(1, "tools/call", json!({"name": "x", "_meta": {"progressToken": 1}})),
        (
            "server",
            json!({"method": "notifications/progress", "params": {"progressToken": 1, "progress": 1, "_meta": {}}}),
        ),
        ("server", json!({"id": 1, "method": "ping"})),
        ("client", json!({"id": 1, "result": {}})),
        request(2, "tools/list", json!({"_meta": {"progressToken": []}})),
    ];
    assert_eq!(found("mcp/2025-06-18", &frames), ["5 invalid-message"]);
}

#[test]
fn initialize_is_never_cancelled_and_a_cancelled_request_gets_no_reply() {
    let hello =
        json!({"protocolVersion": "v", "capabilities": {}, "clientInfo": {"name": "", "version": ""}});
    let frames = [
        request(1, "initialize", hello),
        cancel("client", 1),
        request(2, "ping", json!({})),
        cancel("client", 2),
        reply(2, json!({})),
        request(3, "ping", json!({})),
        cancel("client", 3),
        request(3, "tools/list", json!({})),
        reply(3, json!({"tools": []})),
    ];
    assert_eq!(found("mcp/2025-11-25", &frames), ["2 invalid-message", "5 late-reply"]);
}

#[test]
fn a_server_of_2026_may_cancel_only_a_subscription() {
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "v", "io.modelcontextprotocol/clientCapabilities": {}});
    let frames = [
        request(1, "subscriptions/listen", json!({"_meta": meta, "notifications": {}})),
        request(2, "tools/call", json!({"_meta": meta, "name": "x"})),
        cancel("server", 1),
        cancel("server", 2),
        reply(2, json!({"content": []})),
        request(3, "tools/call", json!({"_meta": meta, "name": "x"})),
        reply(3, json!({"resultType": "complete", "content": 1})),
    ];
    assert_eq!(found("mcp/2026-07-28", &frames), ["4 invalid-message", "7 invalid-message"]);
}

#[test]
fn acp_has_extensions_in_both_directions() {
    let both_ways = [("client", "server"), ("server", "client")].map(|(from, to)| {
        [
            (from, json!({"id": 1, "method": "_ask", "params": {}})),
            (to, json!({"id": 1, "result": 1})),
            (from, json!({"method": "_tell"})),
        ]
    });
    let frames = [both_ways.concat(), vec![("client", json!({"method": "tell"}))]].concat();
    assert_eq!(found("acp/1.21.0", &frames), ["7 unknown-method"]);
}
