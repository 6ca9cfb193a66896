//! `validate` on recordings of the shop.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};

use crate::project::{Project, Run, shop};

fn client(message: Value) -> String {
    format!("{}\n", json!({"from": "client", "message": message}))
}

fn server(message: Value) -> String {
    format!("{}\n", json!({"from": "server", "message": message}))
}

fn place(id: impl Into<Value>) -> Value {
    json!({"id": id.into(), "method": "order/place", "params": {"item": "tea"}})
}

fn cancel(id: i64) -> Value {
    json!({"id": id, "method": "order/cancel", "params": {"orderId": "1"}})
}

fn shipped(params: Value) -> String {
    server(json!({"method": "order/shipped", "params": params}))
}

fn reply(id: impl Into<Value>, result: Value) -> Value {
    json!({"id": id.into(), "result": result})
}

/// The line, rule and path of each finding. The exit code must agree with their levels.
fn found_by(source: Value, recording: impl AsRef<[u8]>) -> Vec<String> {
    let project = Project::empty();
    std::fs::write(project.write("source.json", source).path("log.jsonl"), recording).unwrap();
    let run = project.run("validate source.json log.jsonl --format json");
    let findings = run.findings();
    run.exits(i32::from(findings.iter().any(|finding| finding["level"] == "error")));
    let brief = |finding: &Value| {
        assert_eq!(finding["file"], "log.jsonl");
        let [level, rule, path] =
            ["level", "rule", "path"].map(|key| finding[key].as_str().unwrap_or_default());
        format!("{} {level} {rule} {path}", finding["line"]).trim_end().to_owned()
    };
    findings.iter().map(brief).collect()
}

fn found(lines: &[String]) -> Vec<String> {
    found_by(shop(), lines.concat())
}

#[test]
fn a_reply_is_paired_by_sender_and_id() {
    let mut source = shop();
    let members = json!({"method": {"enum": ["ask"]}, "params": {"$ref": "#/definitions/AskParams"}});
    source["definitions"]["ServerRequest"] = json!({"oneOf": [{"type": "object", "properties": members}]});
    source["definitions"]["AskParams"] = json!({"type": "object"});
    source["definitions"]["AskResponse"] = json!({"type": "boolean"});
    let recording = [
        client(place(1)),
        server(json!({"id": 1, "method": "ask"})),
        server(reply("1", json!(null))),
        client(reply(1, json!({"orderId": "1"}))),
        server(reply(1.0, json!({"orderId": 7}))),
        server(reply(1, json!(null))),
    ];
    let expected = [
        "3 note unpaired-reply /id",
        "4 error invalid-message /result",
        "5 error invalid-message /result/orderId",
        "6 note unpaired-reply /id",
    ];
    assert_eq!(found_by(source, recording.concat()), expected);
}

#[test]
fn a_request_may_be_sent_again_and_an_id_used_again() {
    let placed = || server(reply(1, json!({"orderId": "1"})));
    let (order, cancelled) = (|| client(place(1)), || server(reply(1, json!({}))));
    assert_eq!(found(&[order(), order(), placed(), client(cancel(1)), cancelled()]), [""; 0]);
    assert_eq!(found(&[order(), order(), placed(), placed()]), [""; 0]);
    assert_eq!(found(&[order(), client(cancel(1)), cancelled(), placed()]), ["2 note id-reused /id"]);
}

#[test]
fn each_part_of_a_batch_is_checked() {
    let replies = json!([reply(2, json!({})), reply(1, json!({})), 3]);
    let expected =
        ["2 error invalid-message /1/result/orderId", "2 error invalid-frame /2", "3 error invalid-frame"];
    assert_eq!(found(&[client(json!([place(1), cancel(2)])), server(replies), client(json!([]))]), expected);
}

#[test]
fn an_error_answers_its_request_and_has_a_shape() {
    let error = json!({"code": -32600, "message": "no", "data": {"any": 1}});
    let recording = [
        client(place(1)),
        server(json!({"jsonrpc": "2.0", "id": 1, "error": error})),
        server(json!({"id": null, "error": error})),
        server(json!({"id": 1, "error": {"code": "bad", "message": "no"}})),
        server(json!({"id": 2, "error": error, "result": 1})),
        server(json!({"result": 1})),
    ];
    let expected = [
        "4 note unpaired-reply /id",
        "4 error invalid-message /error/code",
        "5 error invalid-frame",
        "6 error invalid-message /id",
    ];
    assert_eq!(found(&recording), expected);
}

#[test]
fn an_envelope_must_fit_its_method() {
    let recording = [
        client(json!({"method": "order/place", "params": {"item": "tea"}})),
        server(json!({"id": 1, "method": "order/shipped", "params": {"orderId": "1"}})),
        server(json!({"jsonrpc": "1.0", "method": "order/shipped"})),
        server(json!({"method": 1})),
        server(json!({"id": 1})),
    ];
    let expected = [
        "1 error invalid-message /id",
        "2 error invalid-message /id",
        "3 error invalid-message /jsonrpc",
        "3 error invalid-message /params",
        "4 error invalid-frame /method",
        "5 error invalid-frame",
    ];
    assert_eq!(found(&recording), expected);
}

#[test]
fn what_the_source_does_not_say_is_a_note() {
    let mut source = shop();
    source["definitions"]["v2"].as_object_mut().unwrap().remove("OrderCancelResponse");
    let recording = [
        server(place(1)),
        client(reply(1, json!(5))),
        shipped(json!({"orderId": "1", "a/b": 1})),
        client(cancel(2)),
        server(reply(2, json!(5))),
    ];
    let expected = [
        "1 note unknown-method /method",
        "3 note undeclared-member /params/a~1b",
        "5 note not-checked /result",
    ];
    assert_eq!(found_by(source, recording.concat()), expected);
    assert_eq!(found(&[]), ["1 note empty-recording"]);
}

#[test]
fn jsonrpc_may_be_left_out_even_where_the_source_wants_it() {
    let method =
        json!({"name": "now", "params": [], "result": {"name": "time", "schema": {"type": "integer"}}});
    let recording = client(json!({"id": 1, "method": "now"})) + &server(reply(1, json!(9)));
    assert_eq!(found_by(json!({"openrpc": "1.3.2", "methods": [method]}), recording), [""; 0]);
}

#[test]
fn a_plain_schema_is_the_shape_of_every_message() {
    let recording = client(json!([1])) + &server(json!(["x"]));
    let schema = json!({"type": "array", "items": {"type": "integer"}});
    assert_eq!(found_by(schema, recording), ["2 error invalid-message /0"]);
}

#[test]
fn a_damaged_line_spoils_no_other() {
    let (good, bad) = (shipped(json!({"orderId": "é"})), shipped(json!({"orderId": 1})));
    let start = format!("\u{feff}{}\r\n \t\nwarning\n{{\"id\": 1}}\n", good.replace('\n', "\r\n"));
    let deep = "[".repeat(100_000) + "\n";
    let recording =
        [start.as_bytes(), b"\"\xff\"\n", deep.as_bytes(), bad.as_bytes(), &good.as_bytes()[..30]];
    let expected = [
        "4 error unreadable-line",
        "5 error invalid-line",
        "6 error unreadable-line",
        "7 error unreadable-line",
        "8 error invalid-message /params/orderId",
        "9 error unreadable-line",
    ];
    assert_eq!(found_by(shop(), recording.concat()), expected);
    assert_eq!(found(&[good.trim_end().to_owned()]), [""; 0]);
}

#[test]
fn a_line_past_the_limit_is_skipped() {
    let expected = ["1 error unreadable-line", "2 error invalid-message /params/orderId"];
    assert_eq!(found(&["x".repeat(129 << 20), "\n".into(), shipped(json!({}))]), expected);
}

#[test]
fn a_file_that_cannot_be_read_stops_the_run() {
    let project = Project::new();
    std::fs::write(project.path("wide.jsonl"), b"\xff\xfe{\0").unwrap();
    project.run("validate shop.json wide.jsonl").refuses(&["UTF-16", "wide.jsonl"]);
    project.run("validate shop.json gone.jsonl").refuses(&["cannot read", "gone.jsonl"]);
}

#[test]
fn only_the_oldest_requests_are_forgotten() {
    let requests =
        (0..70_000).map(|id| client(json!({"id": id, "method": "order/place", "params": {"item": ""}})));
    let replies = [0, 37_000].map(|id| server(reply(id, json!({}))));
    let expected = ["70001 note unpaired-reply /id", "70002 error invalid-message /result/orderId"];
    assert_eq!(found(&requests.chain(replies).collect::<Vec<_>>()), expected);
}

#[test]
fn the_text_report_groups_across_indexes_keys_and_files() {
    let (project, mut source) = (Project::empty(), shop());
    let parcels =
        json!({"type": "array", "items": {"type": "object", "properties": {"kg": {"type": "number"}}}});
    source["definitions"]["v2"]["Shipment"] = json!({"type": "object", "additionalProperties": parcels});
    let parcel = json!({"kg": "heavy", "colour": "red"});
    project.write("shop.json", source).write("a.jsonl", client(place(1)) + &shipped(json!({"x": [parcel]})));
    project.write(
        "b.jsonl",
        server(reply("1", json!({}))) + &shipped(json!({"y": [{}, parcel], "z": [parcel]})),
    );
    insta::assert_snapshot!(project.run("validate shop.json a.jsonl b.jsonl").exits(1).stdout);
}

#[test]
fn endless_different_notes_neither_fill_the_report_nor_hide_an_error() {
    let project = Project::new();
    let unknown: String = (0..2000).map(|n| server(json!({"method": format!("m{n}")}))).collect();
    let report =
        project.write("log", unknown + &shipped(json!({}))).run("validate shop.json log").exits(1).stdout;
    assert_eq!(report.matches("note[").count(), 501);
    assert!(
        report.contains("1499 more of this rule") && report.contains("error[invalid-message]"),
        "{report}"
    );
}

#[test]
fn standard_input_is_checked_as_it_comes() {
    let project = Project::new();
    let mut command = project.wiredrift("", "validate shop.json --format json");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(shipped(json!({})).as_bytes()).unwrap();
    let mut early = Vec::new();
    let mut report = BufReader::new(child.stdout.take().unwrap());
    report.read_until(b'}', &mut early).unwrap();
    let early = String::from_utf8(early).unwrap();
    assert!(early.contains(r#""file":"<stdin>","line":1"#) && early.contains(r#""method":"order/shipped""#));
    assert_eq!(child.wait().unwrap().code(), Some(1));

    let input = std::fs::File::open(project.write("log", client(place(1))).path("log")).unwrap();
    let report = Run::of(project.wiredrift("", "validate shop.json -").stdin(input)).exits(0).stdout;
    assert_eq!(
        report,
        "Codex bundle: 1 of 3 methods seen\nvalid: 0 errors and 0 notes in 1 line of 1 recording\n"
    );
}

#[test]
fn a_null_error_or_result_beside_the_other_is_taken_as_the_runtimes_take_it() {
    let error = json!({"code": 1, "message": "no"});
    let recording = [
        client(cancel(1)),
        server(json!({"id": 1, "result": {}, "error": null})),
        client(cancel(2)),
        server(json!({"id": 2, "result": null, "error": error})),
    ];
    assert_eq!(found_by(shop(), recording.concat()), [""; 0]);
}

#[test]
fn a_valid_recording_ends_with_a_count_of_what_was_not_judged() {
    let (project, mut source) = (Project::empty(), shop());
    source["definitions"]["v2"].as_object_mut().unwrap().remove("OrderCancelResponse");
    let recording = [
        client(json!({"id": 1, "method": "other"})),
        server(reply(1, json!(5))),
        server(reply(9, json!(5))),
        client(cancel(2)),
        server(reply(2, json!(5))),
    ];
    project.write("shop.json", source).write("log", recording.concat());
    let run = project.run("validate shop.json log").exits(0);
    let counts = "not covered: 2 frames of unknown methods, 1 unpaired reply, 1 value that cannot be checked";
    assert!(run.last_line().ends_with(counts), "{}", run.stdout);
    assert_eq!(
        project.run("validate shop.json log --format json").json()["coverage"][0]["not_judged"],
        json!({"unknown_method_frames": 2, "unpaired_replies": 1, "unchecked_values": 1})
    );
}

#[test]
fn values_that_cannot_be_checked_do_not_crowd_out_an_error() {
    let schema = json!({"type": "array", "items": {"type": "array", "contains": true, "maxContains": 1}});
    let items = Vec::from_iter(vec![json!([1]); 200].into_iter().chain([json!(7)]));
    assert!(found_by(schema, client(items.into())).contains(&"1 error invalid-message /200".into()));
}

#[test]
fn nothing_from_a_recording_is_in_a_report_that_gets_published() {
    let (project, mut source) = (Project::empty(), shop());
    let tagged =
        |tag| json!({"type": "object", "required": ["kind"], "properties": {"kind": {"const": tag}}});
    source["definitions"]["v2"]["Shipment"] = json!({"type": "object", "properties": {
        "map": {"type": "object", "additionalProperties": {"type": "array", "items": {"type": "boolean"}}},
        "keys": {"type": "object", "propertyNames": {"maxLength": 1}},
        "closed": {"type": "object", "additionalProperties": false},
        "tagged": {"oneOf": [tagged("a"), tagged("b")]},
        "set": {"type": "array", "uniqueItems": true},
    }});
    let secret = "sk-4711";
    let recording = [
        shipped(json!({"map": {secret: [secret]}, "keys": {secret: 1}, "closed": {secret: 1}, secret: 1})),
        shipped(json!({"map": {"4711": 4711}, "tagged": {"kind": secret}, "set": [secret, secret]})),
        client(json!({"method": secret})),
        client(json!({"method": 4711})),
        client(json!(secret)),
        server(json!({"id": secret, "method": "order/shipped"})),
        client(place(4711)),
        client(cancel(4711)),
        server(reply("4711", json!({}))),
        format!("{}\n{secret}\n", json!({"from": "server", "message": secret, "unreadable": secret})),
    ];
    project.write("shop.json", source).write("log", recording.concat());
    assert_eq!(project.run("validate shop.json log").stdout.matches("4711").count(), 22);
    for format in ["github", "markdown"] {
        let report = project.run(&format!("validate shop.json log --format {format}")).exits(1).stdout;
        assert!(!report.contains("4711") && report.contains("log:1 at /params/map/*/0"), "{report}");
        insta::assert_snapshot!(format!("validate_as_{format}"), report);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_frame_of_small_values_takes_less_than_ten_times_its_size() {
    const SIZE: usize = 4 << 20;
    let project = Project::empty();
    let part = json!({"properties": {"a": {"type": "integer"}}});
    project.write("source.json", json!({"type": "array", "items": {"anyOf": [part, {"maxProperties": 1}]}}));
    for item in ["{}", r#"{"a":1}"#, "0", "[[]]"] {
        let mut command = project.wiredrift("", "validate source.json --format json");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut report = BufReader::new(child.stdout.take().unwrap());
        let mut peak_after = |line: String| {
            child.stdin.as_mut().unwrap().write_all((line + &client(json!(1))).as_bytes()).unwrap();
            report.read_until(b'}', &mut Vec::new()).unwrap();
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
            status
                .split("VmHWM:")
                .nth(1)
                .unwrap()
                .split_whitespace()
                .next()
                .unwrap()
                .parse::<usize>()
                .unwrap()
                << 10
        };
        let before = peak_after(String::new());
        let items = vec![item; SIZE / (item.len() + 1)].join(",");
        let grown = peak_after(format!("{{\"from\":\"client\",\"message\":[{items}]}}\n")) - before;
        assert!(grown < 10 * SIZE, "{item}: {grown}");
        assert_eq!(child.wait().unwrap().code(), Some(1));
    }
}

#[test]
fn an_integer_just_below_an_i64_is_out_of_its_range() {
    let lines = ["-9223372036854775808", "-9223372036854775809"];
    let lines = lines.map(|number| format!("{{\"from\": \"client\", \"message\": {number}}}\n"));
    let source = json!({"type": "integer", "format": "int64"});
    assert_eq!(found_by(source, lines.concat()), ["2 error invalid-message"]);
}
