//! What the models of the fixtures read, refuse and write back, and how a program uses them.

use std::fs;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::{emit, read};
use wiredrift_tests::fixture;
use wiredrift_tests::{python, repository};

use crate::project::Project;

/// It must pass the type checkers, and then run.
pub const PROGRAM: &str = include_str!("program.py");

pub fn fixtures() -> Project {
    let (shapes, tasks, pets) = (fixture("shapes"), fixture("tasks"), fixture("pets"));
    let (bank, lsp) = (wiredrift_tests::bank(), wiredrift_tests::lsp());
    Project::new([("shapes", &shapes), ("tasks", &tasks), ("bank", &bank), ("lsp", &lsp), ("pets", &pets)])
}

/// The examples of `docs/python.md` that are not quoted from generated code, as one program.
pub fn manual() -> String {
    let page = fs::read_to_string(repository().join("docs/python.md")).unwrap();
    let generated = String::from_iter(emit::python::files(&fixture("tasks")).into_values());
    let blocks = page.split("```").filter_map(|block| block.strip_prefix("python\n"));
    let program = String::from_iter(blocks.filter(|block| !generated.contains(block)));
    assert!(program.contains("assert"));
    program
}

/// Each row is a type, a text that is written back as it is, and a part of the value's `repr`.
fn assert_kept(rows: &[(&str, &str, &str)]) {
    let answers = fixtures().ask(&Vec::from_iter(rows.iter().map(|(path, text, _)| (path, text))));
    for ((_, text, shown), answer) in rows.iter().zip(answers) {
        let echo = answer.unwrap_or_else(|error| panic!("{text} is refused: {error}"));
        assert_eq!(echo.json(), serde_json::from_str::<Value>(text).unwrap());
        assert!(echo.shown.contains(shown), "{text} is {}", echo.shown);
    }
}

/// Each row is a type, a text, and what is written back or else the error.
fn assert_answers(rows: &[(&str, &str, &str)]) {
    let answers = fixtures().ask(&Vec::from_iter(rows.iter().map(|(path, text, _)| (path, text))));
    for ((_, text, expected), answer) in rows.iter().zip(answers) {
        assert_eq!(answer.map_or_else(|error| error, |echo| echo.text), *expected, "{text:.200}");
    }
}

#[test]
fn programs_and_the_bundled_protocols_pass_every_tool_and_run() {
    let project = fixtures();
    for name in ["app-server", "sidecar"] {
        let files = emit::python::files(&read::from_path(&repository().join("schema").join(name)).unwrap());
        wiredrift_tests::shapes::write(&project.path().join(name.replace('-', "_")), &files);
    }
    // mypy has a limit on overloads, and the client has one for each request of the server.
    let request = |n| json!({"name": format!("ask{n}"), "sender": "server", "kind": "request", "result": {}});
    let asking = json!({"wiredrift": 2, "name": "a", "methods": Vec::from_iter((0..50).map(request)), "definitions": {}});
    let files = emit::python::files(&read::from_value(&asking).unwrap());
    wiredrift_tests::shapes::write(&project.path().join("asking"), &files);
    fs::write(project.path().join("program.py"), PROGRAM).unwrap();
    fs::write(project.path().join("manual.py"), manual()).unwrap();
    python::lint(project.path());
    python::run(project.path(), "import app_server, sidecar, program, manual");
}

#[test]
fn what_is_not_known_is_kept() {
    assert_kept(&[
        ("tasks.Plan", r#""pro""#, "Plan.PRO"),
        ("tasks.Plan", r#""edu""#, "Plan('edu')"),
        ("shapes.Code", "-1", "Code.MINUS1"),
        ("shapes.Code", "500", "Code(500)"),
        ("lsp.Everything", r#"{"severity": 1}"#, ".ERROR"),
        ("tasks.v2.Step", r#"{"id": "a", "argv": ["ls"], "type": "command"}"#, "StepCommand(id='a'"),
        ("tasks.v2.Step", r#"{"type": "wait", "id": "a", "for": [1, {"b": null}]}"#, "Unknown("),
        ("shapes.Outcome", r#"{"outcome": "selected", "option": "a"}"#, "OutcomeSelected(option='a')"),
        ("shapes.Decision", r#""accept""#, "'accept'"),
        ("shapes.Decision", r#"{"amend": {"rule": "ls"}}"#, "DecisionAmend(rule='ls')"),
        ("shapes.Decision", r#""later""#, "Unknown('later')"),
        ("shapes.Decision", r#"{"forward": {"to": "a"}}"#, "Unknown("),
        (
            "tasks.ServerNotification",
            r#"{"jsonrpc": "2.0", "method": "moved", "params": [1]}"#,
            "UnknownMethod(",
        ),
        ("tasks.ServerRequest", r#"{"id": 1, "method": "new"}"#, "UnknownMethod("),
        ("tasks.ClientRequest", r#"{"id": 1, "method": "new", "more": 2}"#, "UnknownMethod("),
    ]);
}

#[test]
fn an_untagged_union_picks_the_variant_that_loses_nothing() {
    let deep = (0..100).fold("{}".to_owned(), |inner, _| format!(r#"{{"next": {inner}, "right": 1}}"#));
    assert_kept(&[
        ("shapes.Contents", r#"{"uri": "a"}"#, "ContentsLink("),
        ("shapes.Contents", r#"{"uri": "a", "blob": "b"}"#, "ContentsBlob("),
        ("shapes.Contents", r#"{"uri": "a", "text": "b", "blob": "c"}"#, "Unknown("),
        ("shapes.Contents", r#"{"uri": "a", "text": 1}"#, "Unknown("),
        ("shapes.Id", r#""7""#, "'7'"),
        // This one would take 2^100 steps if each union tried its variants anew.
        ("shapes.Expression", &deep, "ExpressionRight("),
    ]);
}

#[test]
fn a_tag_that_may_be_absent_still_picks_its_variant() {
    assert_answers(&[("pets.Pet", r#"{"kind": "dog", "lives": 1}"#, r#"{"kind":"dog"}"#)]);
    assert_kept(&[
        ("pets.Pet", r#"{"kind": "cat", "lives": 1}"#, "Cat("),
        ("pets.Pet", r#"{"lives": 1}"#, "Cat("),
    ]);
}

#[test]
fn any_string_beside_listed_ones_is_a_str() {
    let answers = fixtures().ask(&[r#""sit""#, r#""roll over""#, "true"].map(|text| ("pets.Trick", text)));
    let shown = Vec::from_iter(answers.into_iter().map(|answer| answer.unwrap().shown));
    assert_eq!(shown, ["'sit'", "'roll over'", "True"]);
}

#[test]
fn absence_envelopes_other_members_and_positions_are_kept() {
    let frame = r#"{"jsonrpc":"2.0","method":"task/changed","params":{"plan":"edu","steps":[]},"sentAt":5}"#;
    assert_kept(&[
        ("shapes.Presence", r#"{"required": null}"#, "either=UNSET, anything=UNSET"),
        (
            "shapes.Presence",
            r#"{"required": "a", "either": null, "anything": null}"#,
            "either=None, anything=None",
        ),
        ("tasks.ServerNotification", frame, "sent_at=5"),
        ("tasks.ClientRequest", r#"{"id": 1, "method": "ping"}"#, "Ping(id=1"),
        ("shapes.Open", r#"{"k": "v", "n": 1}"#, "extra={'k': 'v'}"),
        ("shapes.ToolSchema", r#"{"type": "object", "$defs": {"a": true}}"#, "$defs"),
        ("shapes.Pair", r#"["a"]"#, "item_1=UNSET"),
        ("shapes.Pair", r#"["a", 1]"#, "item_1=1"),
        ("shapes.Nest", "[[], [[]]]", "[[], [[]]]"),
    ]);
}

#[test]
fn integers_are_exact_and_within_their_width() {
    let wide = r#"{"long":-9223372036854775808,"count":36893488147419103233,"whole":-36893488147419103233,"real":9007199254740993}"#;
    assert_answers(&[
        ("shapes.Numbers", wide, wide),
        ("shapes.Numbers", r#"{"byte": 2.0, "new": [{}]}"#, r#"{"byte":2}"#),
        ("shapes.Numbers", r#"{"byte": 256}"#, "at /byte: expected an integer from 0 to 255, found 256"),
        ("shapes.Numbers", r#"{"count": -1}"#, "at /count: expected an integer of at least 0, found -1"),
        ("shapes.Numbers", r#"{"whole": 0.5}"#, "at /whole: expected an integer, found 0.5"),
        ("shapes.Numbers", r#"{"whole": true}"#, "at /whole: expected an integer, found true"),
        (
            "shapes.Numbers",
            r#"{"whole": 9007199254740993.0}"#,
            "at /whole: expected an integer, found 9007199254740992.0",
        ),
    ]);
}

#[test]
fn a_wrong_member_is_an_error_with_its_path() {
    let frame = r#"{"method": "task/changed", "params": {"plan": "pro", "steps": [{"type": "sleep", "id": 1, "seconds": 1}]}}"#;
    assert_answers(&[
        ("tasks.ServerNotification", frame, "at /params/steps/0/id: expected a string, found 1"),
        ("tasks.ServerNotification", r#"{"id": 1, "result": {}}"#, "missing member `method`"),
        ("tasks.ServerNotification", r#"{"method": "task/changed"}"#, "missing member `params`"),
        ("tasks.Plan", "1", "expected a string, found 1"),
        ("tasks.v2.Step", r#"{"type": "sleep", "id": "a"}"#, "missing member `seconds`"),
        ("tasks.v2.Step", r#"{"id": "a"}"#, "missing member `type`"),
        ("tasks.v2.Step", r#"{"type": 1}"#, "at /type: expected a string, found 1"),
        ("tasks.v2.Step", "[]", "expected an object, found an array"),
        ("shapes.Text", r#"{"type": "image", "text": "a"}"#, r#"at /type: expected "text""#),
        ("shapes.Text", r#"{"text": "a"}"#, "missing member `type`"),
        ("shapes.Decision", r#"{"amend": {"rule": 1}}"#, "at /amend/rule: expected a string, found 1"),
        ("shapes.Decision", "true", "expected a string or an object, found true"),
        ("shapes.Contents", r#"{"uri": 1}"#, "at /uri: expected a string, found 1"),
        ("shapes.Contents", "{}", "missing member `uri`"),
        (
            "shapes.Presence",
            r#"{"required": null, "optional": null}"#,
            "at /optional: expected a string, found null",
        ),
        ("shapes.Open", r#"{"n": 1, "a/b": 2}"#, "at /a~1b: expected a string, found 2"),
        ("shapes.Pair", r#"["a", 1, 2]"#, "at /2: expected the end of the array, found 2"),
    ]);
}

#[test]
fn broken_and_very_deep_json_are_errors_of_the_same_class() {
    let (deep, deeper) = ("[".repeat(900) + &"]".repeat(900), "[".repeat(1_000_000));
    assert_answers(&[
        ("tasks.v2.Step", r#"{"type": "command", "argv": ["ls", "#, "Input data was truncated"),
        ("shapes.Nest", &deep, "the value is nested too deeply"),
        ("shapes.Nest", &deeper, "the value is nested too deeply"),
    ]);
}
