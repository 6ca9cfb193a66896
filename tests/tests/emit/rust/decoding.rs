//! What the bindings of the fixtures read, refuse and write back.

use std::sync::LazyLock;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::Contract;
use wiredrift::internals::read;
use wiredrift_tests::fixture;

use crate::project::Project;

const SHAPES: &str = "Block Code Contents Decision Expression Grown Id Level Nest Numbers Open Outcome Pair \
                      Presence Text ToolSchema";
const TASKS: &str = "ClientRequest Plan ServerNotification v2::Step";

pub static FIXTURES: LazyLock<Project> = LazyLock::new(|| {
    let shapes = SHAPES.split(' ').map(|name| format!("shapes::{name}"));
    let types = shapes.chain(TASKS.split(' ').map(|name| format!("tasks::{name}")));
    Project::new(
        "fixtures",
        &[
            ("shapes", &fixture("shapes")),
            ("tasks", &fixture("tasks")),
            ("lists", &lists()),
            ("pets", &fixture("pets")),
            ("bank", &wiredrift_tests::bank()),
            ("lsp", &wiredrift_tests::lsp()),
        ],
        &types
            .chain(["bank::Payment", "lists::Places", "lsp::Everything", "pets::Pet"].map(str::to_owned))
            .collect(),
    )
});

/// A union of two lists, like the result of LSP's `textDocument/definition`.
fn lists() -> Contract {
    let list = |name: &str| {
        let item = json!({"type": "object", "required": [name], "properties": {name: {"type": "string"}}});
        json!({"title": name, "type": "array", "items": item})
    };
    read::from_value(&json!({"title": "Places", "anyOf": [list("uri"), list("target")]})).unwrap()
}

/// Each text is written back as it is, and its value's `Debug` form has the given part.
fn assert_kept(path: &str, cases: &[(&str, &str)]) {
    let answers = FIXTURES.ask(&Vec::from_iter(cases.iter().map(|(text, _)| (path, text))));
    for ((text, shown), answer) in cases.iter().zip(answers) {
        let echo = answer.unwrap_or_else(|error| panic!("{text} is refused: {error}"));
        assert_eq!(echo.json(), serde_json::from_str::<Value>(text).unwrap());
        assert!(echo.debug.contains(shown), "{text} is {}", echo.debug);
    }
}

fn assert_refused(path: &str, cases: &[(&str, &str)]) {
    let answers = FIXTURES.ask(&Vec::from_iter(cases.iter().map(|(text, _)| (path, text))));
    for ((text, message), answer) in cases.iter().zip(answers) {
        assert_eq!(answer.expect_err(text).split(" at line ").next(), Some(*message), "{text}");
    }
}

fn written(path: &str, text: &str) -> String {
    FIXTURES.ask(&[(path, text)]).remove(0).unwrap().text
}

#[test]
fn no_tool_has_a_warning() {
    FIXTURES.lint();
    FIXTURES.lint_docs();
}

#[test]
fn a_value_that_an_enum_does_not_list_is_kept() {
    assert_kept("tasks::Plan", &[(r#""pro""#, "Pro"), (r#""edu""#, r#"Unknown("edu")"#)]);
    assert_refused("tasks::Plan", &[("1", "expected a string, found 1")]);
    assert_kept("shapes::Code", &[("-1", "Minus1"), ("500", "Unknown(500)")]);
    assert_kept("shapes::Level", &[(r#""low""#, "Low"), (r#""high""#, r#"Unknown("high")"#)]);
}

#[test]
fn a_tag_that_may_be_absent_still_picks_its_variant() {
    assert_eq!(written("pets::Pet", r#"{"kind": "dog", "lives": 1}"#), r#"{"kind":"dog"}"#);
    assert_kept("pets::Pet", &[(r#"{"kind": "cat", "lives": 1}"#, "Cat("), (r#"{"lives": 1}"#, "Cat(")]);
}

#[test]
fn members_beside_a_union_go_into_each_variant() {
    assert_kept(
        "tasks::v2::Step",
        &[
            (r#"{"type": "sleep", "id": "a", "seconds": 2}"#, r#"Sleep(StepSleep { id: "a""#),
            (r#"{"id": "a", "argv": ["ls"], "type": "command"}"#, "Command("),
            (r#"{"type": "wait", "id": "a", "for": [1, {"b": null}]}"#, "Unknown("),
        ],
    );
}

#[test]
fn a_known_variant_with_a_wrong_member_is_an_error_with_its_path() {
    assert_refused(
        "tasks::v2::Step",
        &[
            (
                r#"{"type": "command", "id": "a", "argv": ["ls", 1]}"#,
                "at /argv/1: expected a string, found 1",
            ),
            (
                r#"{"argv": [null], "id": "a", "type": "command"}"#,
                "at /argv/0: expected a string, found null",
            ),
            (r#"{"type": "sleep", "id": "a"}"#, "missing member `seconds`"),
            (r#"{"id": "a"}"#, "missing member `type`"),
            (r#"{"type": 1}"#, "at /type: expected a string, found 1"),
            ("[]", "expected an object, found an array"),
        ],
    );
}

#[test]
fn broken_json_keeps_the_error_of_the_parser() {
    let cases = [
        (r#"{"type": "command", "argv": ["ls", "#, "EOF while parsing a value"),
        (r#"{"type": "sleep", "id": "a", "id": "b"}"#, "duplicate member `id`"),
    ];
    assert_refused("tasks::v2::Step", &cases);
}

#[test]
fn frames_keep_unknown_methods_and_name_the_path_of_an_error() {
    let unknown = r#"{"jsonrpc": "2.0", "method": "task/moved", "params": {"to": 1}}"#;
    assert_kept("tasks::ServerNotification", &[(unknown, "Unknown(")]);
    assert_kept("tasks::ClientRequest", &[(r#"{"jsonrpc": "2.0", "id": 1, "method": "ping"}"#, "Ping")]);
    let wrong =
        r#"{"method": "task/changed", "params": {"plan": "pro", "steps": [{"type": "sleep", "id": 1}]}}"#;
    let error = FIXTURES.ask(&[("tasks::ServerNotification", wrong)]).remove(0).unwrap_err();
    assert!(error.contains("`task/changed` at /steps/0/id: expected a string, found 1"), "{error}");
}

#[test]
fn frames_keep_the_members_of_their_envelope() {
    let frame = r#"{"jsonrpc":"2.0","method":"task/changed","params":{"plan":"edu","steps":[]},"sentAt":5}"#;
    assert_kept("tasks::ServerNotification", &[(frame, "sent_at: Some(5)")]);
}

#[test]
fn a_tag_may_stand_in_a_named_type_or_beside_it() {
    assert_kept(
        "shapes::Block",
        &[(r#"{"type": "text", "text": "a"}"#, "Text(Text {"), (r#"{"type": "x"}"#, "Unknown(")],
    );
    assert_refused("shapes::Text", &[(r#"{"type": "image", "text": "a"}"#, r#"at /type: expected "text""#)]);
    assert_kept(
        "shapes::Outcome",
        &[
            (r#"{"outcome": "cancelled"}"#, "Cancelled"),
            (r#"{"outcome": "selected", "option": "a"}"#, "Selected(Selected {"),
            (r#"{"outcome": "_later", "at": 5}"#, "Unknown("),
        ],
    );
    assert_refused("shapes::Outcome", &[(r#"{"outcome": "selected"}"#, "missing member `option`")]);
}

#[test]
fn strings_and_objects_of_one_member_share_an_enum() {
    assert_kept(
        "shapes::Decision",
        &[
            (r#""accept""#, "Accept"),
            (r#""unknown""#, "Unknown_"),
            (r#"{"amend": {"rule": "ls"}}"#, "Amend("),
            (r#""later""#, "Unknown("),
            (r#"{"forward": {"to": "a"}}"#, "Unknown("),
        ],
    );
    let cases = [
        (r#"{"amend": {"rule": 1}}"#, "at /amend/rule: expected a string, found 1"),
        ("true", "expected a string or an object, found true"),
    ];
    assert_refused("shapes::Decision", &cases);
}

#[test]
fn an_untagged_union_picks_the_variant_that_loses_nothing() {
    assert_kept(
        "shapes::Contents",
        &[
            (r#"{"uri": "a"}"#, "Link("),
            (r#"{"uri": "a", "blob": "b"}"#, "Blob("),
            (r#"{"uri": "a", "text": "b", "blob": "c"}"#, "Unknown("),
            (r#"{"uri": "a", "text": 1}"#, "Unknown("),
        ],
    );
    assert_eq!(
        written("shapes::Contents", r#"{"uri": "a", "text": "b", "new": 1}"#),
        r#"{"uri":"a","text":"b"}"#
    );
    let cases = [(r#"{"uri": 1}"#, "at /uri: expected a string, found 1"), ("{}", "missing member `uri`")];
    assert_refused("shapes::Contents", &cases);
    assert_kept("shapes::Id", &[("7", "Integer(7)"), (r#""7""#, r#"String("7")"#)]);
}

#[test]
fn a_union_of_lists_skips_a_new_member_of_an_item() {
    assert_eq!(written("lists::Places", r#"[{"uri": "a", "new": 1}]"#), r#"[{"uri":"a"}]"#);
    assert_kept("lists::Places", &[(r#"[{"uri": "a", "target": 1}]"#, "Unknown(")]);
}

#[test]
fn nested_untagged_unions_take_no_exponential_time() {
    let deep = (0..100).fold("{}".to_owned(), |inner, _| format!(r#"{{"next": {inner}, "right": 1}}"#));
    assert_kept("shapes::Expression", &[(&deep, "Right(")]);
}

#[test]
fn null_and_absence_stay_apart() {
    assert_kept(
        "shapes::Presence",
        &[
            (r#"{"required": null}"#, "either: Absent, anything: None, preset: None"),
            (r#"{"required": "a", "either": null, "anything": null}"#, "either: Null, anything: Some(Null)"),
        ],
    );
    let cases = [
        ("{}", "missing member `required`"),
        (r#"{"required": null, "optional": null}"#, "at /optional: expected a string, found null"),
    ];
    assert_refused("shapes::Presence", &cases);
}

#[test]
fn numbers_keep_their_digits() {
    assert_kept(
        "shapes::Numbers",
        &[
            (
                r#"{"long": -9223372036854775808, "count": 18446744073709551615}"#,
                "Some(18446744073709551615)",
            ),
            (r#"{"whole": 18446744073709551615, "real": 9007199254740993, "double": 2}"#, "Some(2.0)"),
            (r#"{"whole": -5, "real": 1.0, "double": 0.30000000000000004}"#, "Some(-5)"),
            (r#"{"real": 2.2250738585072011e-308, "double": 1.0715660391465826e-75}"#, "Some("),
        ],
    );
    assert_eq!(written("shapes::Numbers", r#"{"byte": 2.0}"#), r#"{"byte":2}"#);
    assert_refused(
        "shapes::Numbers",
        &[
            (r#"{"byte": 256}"#, "at /byte: expected an integer from 0 to 255, found 256"),
            (r#"{"whole": 0.5}"#, "at /whole: expected an integer of at most 64 bits, found 0.5"),
            (r#"{"whole": 1e30}"#, "at /whole: expected an integer of at most 64 bits, found 1e+30"),
        ],
    );
}

#[test]
fn members_with_no_name_are_kept_where_the_source_has_them() {
    assert_kept("shapes::Open", &[(r#"{"k": "v", "n": 1}"#, r#"extra: {"k": "v"}"#)]);
    assert_refused("shapes::Open", &[(r#"{"n": 1, "a/b": 2}"#, "at /a~1b: expected a string, found 2")]);
    assert_kept("shapes::ToolSchema", &[(r#"{"type": "object", "$defs": {"a": true}}"#, "$defs")]);
    assert_eq!(written("shapes::Numbers", r#"{"new": [{}], "byte": 1}"#), r#"{"byte":1}"#);
}

#[test]
fn arrays_by_position_and_recursive_types() {
    assert_kept("shapes::Pair", &[(r#"["a"]"#, "item_1: None"), (r#"["a", 1]"#, "item_1: Some(1)")]);
    assert_refused("shapes::Pair", &[(r#"["a", 1, 2]"#, "at /2: expected the end of the array, found 2")]);
    assert_kept("shapes::Nest", &[("[[], [[]]]", "Nest([Nest([])")]);
    assert_kept("shapes::Grown", &[(r#"{"child": {"n": 1, "child": {"n": 2}}}"#, "n: 2")]);
}

#[test]
fn values_have_the_names_that_the_source_gives() {
    assert_kept(
        "lsp::Everything",
        &[
            (r#"{"severity": 1}"#, "Some(Error)"),
            (r#"{"severity": 9}"#, "Some(Unknown(9))"),
            (r#"{"watch": 3}"#, "Some(Unknown(3))"),
            (r#"{"language": "pascal"}"#, "Some(Pascal)"),
            (r#"{"language": "jade"}"#, "Some(Pug)"),
            (r#"{"either": [{"kind": "create", "retry": true}]}"#, "CreateArray(["),
        ],
    );
}

#[test]
fn the_only_variant_of_a_json_type_takes_a_new_value_beside_a_new_member() {
    let answers = FIXTURES.ask(&[("lsp::Everything", r#"{"item": {"severity": 9, "new": 1}}"#)]);
    let shown = &answers[0].as_ref().unwrap().debug;
    assert!(shown.contains("Item(Item { severity: Unknown(9) })"), "{shown}");
}
