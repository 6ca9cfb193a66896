//! Declared errors and the items of subscriptions.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

/// The line and path of each finding in a recording of the bank. The client sends the frames that have a method and an id.
fn found(frames: &[Value]) -> Vec<String> {
    let line = |frame: &Value| {
        let from = if frame.get("method").and(frame.get("id")).is_some() { "client" } else { "server" };
        format!("{}\n", json!({"from": from, "message": frame}))
    };
    let recording = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&recording, String::from_iter(frames.iter().map(line))).unwrap();
    let source = wiredrift_tests::repository().join("tests/cases/bank.json");
    let brief =
        |f: &Value| format!("{} {} {}", f["line"], f["rule"].as_str().unwrap(), f["path"].as_str().unwrap());
    crate::findings(&source, &[recording.path().to_owned()]).iter().map(brief).collect()
}

#[test]
fn the_data_of_a_declared_error_must_fit() {
    let pay = json!({"id": 1, "method": "pay", "params": {"account": "a", "amount": 1}});
    for (error, expected) in [
        (json!({"code": 409, "message": "not enough money", "data": {"missing": 1}}), None),
        (json!({"code": 409, "message": "other words", "data": {"by": "court"}}), None),
        (json!({"code": 404, "message": "no such account", "data": 1}), None),
        (json!({"code": 503, "message": "try again"}), None),
        (json!({"code": -32000, "message": "something else", "data": ["unlike the example"]}), None),
        (json!({"code": 4002, "message": "of another method", "data": 1}), None),
        (json!({"code": 409, "message": "the account is frozen", "data": {"by": 1}}), Some("/error/data/by")),
        (json!({"code": 409, "message": "not enough money"}), Some("/error/data")),
        (json!({"code": 503, "message": "other words", "data": -1}), Some("/error/data")),
    ] {
        let expected = Vec::from_iter(expected.map(|path| format!("2 invalid-message {path}")));
        assert_eq!(found(&[pay.clone(), json!({"id": 1, "error": error})]), expected, "{error}");
    }
}

#[test]
fn an_item_must_fit_its_own_subscription() {
    let update = |params| json!({"method": "update", "params": params});
    let frames = [
        json!({"id": 1, "method": "watchBalance", "params": {"account": "a"}}),
        json!({"id": 2, "method": "watchPayments"}),
        json!({"id": 1, "result": 7}),
        json!({"id": 2, "result": "7"}),
        update(json!({"subscription": 7, "result": 1})),
        update(json!({"subscription": "7", "result": 1})),
        update(json!({"subscription": "started before the recording", "result": 1})),
        update(json!({"subscription": 7, "error": "gone"})),
    ];
    assert_eq!(found(&frames), ["6 invalid-message /params/result"]);
}
