//! Each sample is decoded and written back. Samples leave most optional members out, so the
//! snapshots show how an absent member is written.

use std::collections::BTreeSet;

use pretty_assertions::assert_eq;
use serde_json::{Value, from_value, json};
use wiredrift_protocol::app_server::{
    ClientNotification, ClientRequest, ServerNotification, ServerRequest, client, server,
};
use wiredrift_protocol::{EventMsg, Op};
use wiredrift_rpc::{Payload, Request};

const ID: &str = "67e55044-10b1-426f-9247-bb680e5fe0c8";

fn rewritten<T: Payload>(sample: Value) -> String {
    serde_json::to_string(&from_value::<T>(sample).unwrap()).unwrap()
}

fn each_rewritten<T: Payload>(samples: impl IntoIterator<Item = Value>) -> String {
    samples.into_iter().map(|sample| rewritten::<T>(sample) + "\n").collect()
}

/// A method's name, a frame for it, and its results as they are written.
type Sample = (&'static str, Value, String);

fn request<R: Request<Params: Payload, Result: Payload>>(
    params: Value,
    results: impl IntoIterator<Item = Value>,
) -> Sample {
    (R::NAME, json!({"id": 1, "method": R::NAME, "params": params}), each_rewritten::<R::Result>(results))
}

fn notification(method: &'static str, params: Value) -> Sample {
    (method, json!({"method": method, "params": params}), String::new())
}

fn transcript<Union: Payload>(methods: &[&str], samples: Vec<Sample>) -> String {
    let covered: BTreeSet<_> = samples.iter().map(|(method, ..)| *method).collect();
    assert_eq!(covered, methods.iter().copied().collect(), "every method needs a sample");
    samples
        .into_iter()
        .map(|(_, frame, results)| format!("{}\n{results}\n", rewritten::<Union>(frame)))
        .collect()
}

fn in_turn(mut members: Value) -> Value {
    members["threadId"] = json!("th");
    members["turnId"] = json!("tu");
    members
}

fn thread() -> Value {
    json!({"id": "th", "preview": "ls", "cwd": "/w", "createdAt": 1, "status": {"type": "idle"}, "turns": []})
}

fn turn(status: &str) -> Value {
    json!({"id": "tu", "items": [], "status": status})
}

fn decisions(decisions: Value) -> Vec<Value> {
    decisions.as_array().unwrap().iter().map(|decision| json!({"decision": decision})).collect()
}

#[test]
fn client_requests() {
    let settings = json!({"cwd": "/w", "approvalPolicy": "on-request", "sandbox": "workspace-write"});
    let conversation = json!({"conversationId": ID});
    let history = json!({"conversationId": ID, "model": "m", "initialMessages": [
        {"type": "session_configured", "session_id": ID, "model": "m", "cwd": "/w"},
    ]});
    let samples = vec![
        request::<client::Initialize>(
            json!({"clientInfo": {"name": "app", "version": "1"}, "capabilities": {}}),
            [json!({"userAgent": "host/1"})],
        ),
        request::<client::NewConversation>(settings.clone(), [json!({"conversationId": ID, "model": "m"})]),
        request::<client::SendUserMessage>(
            json!({"conversationId": ID, "items": [{"type": "text", "data": {"text": "ls"}}]}),
            [json!({})],
        ),
        request::<client::ResumeConversation>(conversation.clone(), [history.clone()]),
        request::<client::ForkConversation>(conversation, [history]),
        request::<client::ThreadStart>(settings, [json!({"thread": thread()})]),
        request::<client::ThreadResume>(json!({"threadId": "th"}), [json!({"thread": thread()})]),
        request::<client::TurnStart>(
            json!({"threadId": "th", "input": [{"type": "text", "text": "ls"}]}),
            [json!({"turn": turn("inProgress")})],
        ),
        request::<client::TurnInterrupt>(in_turn(json!({})), [json!({})]),
    ];
    insta::assert_snapshot!(transcript::<ClientRequest>(ClientRequest::METHODS, samples));
}

#[test]
fn client_notifications() {
    let samples = vec![notification("initialized", Value::Null)];
    insta::assert_snapshot!(transcript::<ClientNotification>(ClientNotification::METHODS, samples));
}

#[test]
fn server_requests() {
    let permissions = json!({"network": {"enabled": true}, "fileSystem": {"write": ["/o"], "entries": [
        {"path": {"type": "glob_pattern", "pattern": "*.key"}, "access": "deny"},
    ]}});
    let samples = vec![
        request::<server::ExecCommandApproval>(
            json!({"conversationId": ID, "callId": "a", "command": ["ls"], "cwd": "/w", "parsedCmd": [
                {"type": "list_files", "cmd": "ls"},
            ]}),
            decisions(json!([
                "approved", "approved_for_session", "denied", "abort",
                {"approved_execpolicy_amendment": {"proposed_execpolicy_amendment": ["ls"]}},
            ])),
        ),
        request::<server::ApplyPatchApproval>(
            json!({"conversationId": ID, "callId": "c", "fileChanges": {
                "/w/a": {"type": "add", "content": "a\n"},
                "/w/b": {"type": "update", "unified_diff": "-a\n+b\n", "move_path": "/w/c"},
            }}),
            decisions(json!(["denied"])),
        ),
        request::<server::CommandExecutionRequestApproval>(
            in_turn(json!({"itemId": "c", "approvalId": "a", "command": "ls", "program": "/bin/ls",
                "commandActions": [{"type": "listFiles", "command": "ls"}]})),
            decisions(json!([
                "accept", "acceptForSession", "decline", "cancel",
                {"acceptWithExecpolicyAmendment": {"execpolicy_amendment": ["ls"]}},
            ])),
        ),
        request::<server::FileChangeRequestApproval>(
            in_turn(json!({"itemId": "c"})),
            decisions(json!(["accept", "acceptForSession", "decline", "cancel"])),
        ),
        request::<server::PermissionsRequestApproval>(
            in_turn(json!({"itemId": "c", "permissions": permissions})),
            [json!({"permissions": {}})],
        ),
        request::<server::ToolRequestUserInput>(
            in_turn(json!({"itemId": "c", "questions": [
                {"id": "q", "header": "Tea", "question": "Milk?",
                    "options": [{"label": "No", "description": "Black."}]},
            ]})),
            [json!({"answers": {"q": {"answers": ["No"]}}})],
        ),
        request::<server::DynamicToolCall>(
            in_turn(json!({"callId": "c", "tool": "draw", "arguments": {"n": 1}})),
            [json!({"success": true, "contentItems": [{"type": "inputImage", "imageUrl": "data:,"}]})],
        ),
        request::<server::McpServerElicitationRequest>(
            json!({"threadId": "th", "serverName": "s", "mode": "form", "message": "Name?", "requestedSchema": {}}),
            [json!({"action": "decline"})],
        ),
        request::<server::CurrentTimeRead>(json!({}), [json!({"currentTimeAt": 1})]),
    ];
    insta::assert_snapshot!(transcript::<ServerRequest>(ServerRequest::METHODS, samples));
}

#[test]
fn server_notifications() {
    let item = |method, item| notification(method, in_turn(json!({"item": item})));
    let delta = |method| notification(method, in_turn(json!({"itemId": "c", "delta": "a"})));
    let tokens = json!({"totalTokens": 3, "inputTokens": 2, "cachedInputTokens": 0, "outputTokens": 1,
        "reasoningOutputTokens": 0});
    let waiting = json!({"type": "active", "activeFlags": ["waitingOnApproval"]});
    let samples = vec![
        notification("sessionConfigured", json!({"sessionId": ID, "model": "m"})),
        notification("thread/started", json!({"thread": thread()})),
        notification("thread/status/changed", json!({"threadId": "th", "status": waiting})),
        notification(
            "thread/tokenUsage/updated",
            in_turn(json!({"tokenUsage": {"total": tokens, "last": tokens}})),
        ),
        notification("thread/compacted", in_turn(json!({}))),
        notification("turn/started", json!({"threadId": "th", "turn": turn("inProgress")})),
        notification("turn/completed", json!({"threadId": "th", "turn": turn("interrupted")})),
        notification(
            "turn/plan/updated",
            in_turn(json!({"plan": [{"step": "Look", "status": "inProgress"}]})),
        ),
        notification("turn/diff/updated", in_turn(json!({"diff": "+a\n"}))),
        item(
            "item/started",
            json!({"type": "userMessage", "id": "u", "content": [{"type": "text", "text": "ls"}]}),
        ),
        item("item/started", json!({"type": "agentMessage", "id": "m", "text": ""})),
        item("item/started", json!({"type": "plan", "id": "p", "text": ""})),
        item(
            "item/completed",
            json!({"type": "commandExecution", "id": "c", "command": "ls", "cwd": "/w", "status": "declined",
                "commandActions": []}),
        ),
        item(
            "item/completed",
            json!({"type": "fileChange", "id": "f", "status": "completed", "changes": [
                {"path": "/w/a", "kind": {"type": "update"}, "diff": "+a\n"},
            ]}),
        ),
        delta("item/agentMessage/delta"),
        delta("item/plan/delta"),
        delta("item/commandExecution/outputDelta"),
        notification(
            "item/commandExecution/approvalSettled",
            in_turn(json!({"itemId": "c", "approval": {"outcome": "coveredBySession", "times": 2,
                "request": in_turn(json!({"itemId": "c", "approvalId": "a"}))}})),
        ),
        notification("serverRequest/resolved", json!({"threadId": "th", "requestId": 0})),
    ];
    insta::assert_snapshot!(transcript::<ServerNotification>(ServerNotification::METHODS, samples));
}

#[test]
fn events() {
    insta::assert_snapshot!(each_rewritten::<EventMsg>([
        json!({"type": "session_configured", "session_id": ID, "model": "m", "cwd": "/w"}),
        json!({"type": "exec_approval_request", "call_id": "c", "approval_id": "c", "command": ["ls"],
            "cwd": "/w", "parsed_cmd": []}),
        json!({"type": "exec_approval_request", "call_id": "c", "approval_id": ID, "turn_id": "tu",
            "command": ["curl"], "program": "/bin/curl", "cwd": "/w", "reason": "Fetch.",
            "network_approval_context": {"host": "example.com", "protocol": "socks5_tcp"},
            "proposed_execpolicy_amendment": ["curl"], "parsed_cmd": [{"type": "unknown", "cmd": "curl"}]}),
        json!({"type": "exec_command_begin", "call_id": "c", "turn_id": "tu", "command": ["ls"], "cwd": "/w",
            "parsed_cmd": []}),
        json!({"type": "exec_command_end", "call_id": "c", "turn_id": "tu", "exit_code": 0}),
        json!({"type": "token_count", "info": null}),
    ]));
}

#[test]
fn operations() {
    insta::assert_snapshot!(each_rewritten::<Op>([
        json!({"type": "exec_approval", "id": "a", "turn_id": "tu", "decision": "approved"}),
        json!({"type": "interrupt"}),
    ]));
}
