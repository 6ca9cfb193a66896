//! The bundled types against what real Codex servers sent.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use pretty_assertions::assert_eq;
use serde_json::{Value, from_value, json};
use wiredrift_approvals::decode_server_request;
use wiredrift_protocol::EventMsg;
use wiredrift_protocol::app_server::{ClientRequest, ServerNotification, ServerRequest};
use wiredrift_tests::bundled::{rewritten, rewritten_result};
use wiredrift_tests::shared;

/// Each conversation of a release, as its lines.
fn conversations(release: &str) -> impl Iterator<Item = Vec<Value>> {
    fs::read_dir(shared("corpus/recordings").join(release)).unwrap().map(|entry| {
        let text = fs::read_to_string(entry.unwrap().path()).unwrap();
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    })
}

/// Members may be dropped and defaults added, but nothing that is kept may change.
fn assert_faithful(written: &Value, sent: &Value) {
    match (written, sent) {
        (Value::Object(written), Value::Object(sent)) => {
            let common = written.iter().filter_map(|(name, value)| Some((value, sent.get(name)?)));
            common.for_each(|(written, sent)| assert_faithful(written, sent));
        }
        (Value::Array(written), Value::Array(sent)) if written.len() == sent.len() => {
            written.iter().zip(sent).for_each(|(written, sent)| assert_faithful(written, sent));
        }
        _ => assert_eq!(written, sent),
    }
}

/// Decodes the server frames of the bundled methods, and gives the methods that occurred.
fn decode_server_frames(release: &str) -> BTreeSet<String> {
    let mut methods = BTreeSet::new();
    for conversation in conversations(release) {
        let mut calls = HashMap::new();
        for line in &conversation {
            let (frame, id) = (&line["message"], line["message"]["id"].to_string());
            let (method, written, sent) = match (line["from"] == "server", frame["method"].as_str()) {
                (false, Some(method)) => {
                    calls.insert(id, method);
                    continue;
                }
                (true, Some(method)) if ServerNotification::METHODS.contains(&method) => {
                    (method, rewritten::<ServerNotification>(frame), frame.clone())
                }
                (true, Some(method)) if ServerRequest::METHODS.contains(&method) => {
                    let request = decode_server_request(from_value(frame.clone()).unwrap()).unwrap();
                    let mut sent = frame.clone();
                    if sent["params"]["approvalId"].is_null() {
                        sent["params"]["approvalId"] = frame["params"]["itemId"].clone();
                    }
                    (method, json!(request), sent)
                }
                (true, None) => match (calls.get(&id), frame.get("result")) {
                    (Some(method), Some(result)) if ClientRequest::METHODS.contains(method) => {
                        (*method, rewritten_result(method, result), result.clone())
                    }
                    _ => continue,
                },
                _ => continue,
            };
            assert_faithful(&written, &sent);
            methods.insert(method.to_owned());
        }
    }
    methods
}

#[test]
fn every_server_frame_of_a_bundled_method_decodes() {
    for (release, special) in
        [("0.104.0", "execCommandApproval"), ("0.177.4", "item/permissions/requestApproval")]
    {
        let methods = decode_server_frames(release);
        for method in [special, "item/commandExecution/requestApproval", "item/completed", "thread/resume"] {
            assert!(methods.contains(method), "{release} should have `{method}`");
        }
    }
}

#[test]
fn every_exec_approval_event_decodes() {
    for (release, has_subcommands) in [("0.104.0", false), ("0.105.0", true)] {
        let frames = conversations(release).flatten().map(|mut line| line["message"].take());
        let mut events = Vec::new();
        for mut frame in frames.filter(|frame| frame["method"] == "codex/event/exec_approval_request") {
            let mut sent = frame["params"]["msg"].take();
            if sent["approval_id"].is_null() {
                sent["approval_id"] = sent["call_id"].clone();
            }
            assert_faithful(&rewritten::<EventMsg>(&sent), &sent);
            let EventMsg::ExecApprovalRequest(event) = from_value(sent).unwrap() else { panic!("{frame}") };
            events.push(event);
        }
        assert!(!events.is_empty());
        assert_eq!(events.iter().any(|event| event.is_subcommand()), has_subcommands);
    }
}
