//! The one error of `parse`, and what its lenient mode lets through.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift_tests::node;

use crate::project::{Project, Question, contract, notes};

/// Holds each value's error, less its `invalid Type`, and whether lenient mode lets the value through.
fn assert_errors(project: &Project, cases: Vec<(&str, Value, &str, bool)>) {
    let question = |(path, value, ..): &(&str, Value, _, _)| {
        let path = format!("generated/{path}");
        let (folder, name) = path.rsplit_once('/').unwrap();
        Question::new(folder, name, value.clone())
    };
    let questions: Vec<_> = cases.iter().map(question).collect();
    for ((question, answer), (.., error, passes)) in questions.iter().zip(project.ask(&questions)).zip(&cases)
    {
        assert_eq!(answer.exact, Some(format!("invalid {}{error}", question.name)), "{question:?}");
        assert_eq!(answer.lenient, answer.exact.filter(|_| !passes), "{question:?}");
    }
}

fn note(member: &str, value: Value) -> Value {
    let mut note = json!({"id": 1, "blocks": []});
    note[member] = value;
    note
}

#[test]
fn news_passes_leniently_and_faults_do_not() {
    let project = Project::of(&notes());
    project.compile(&[]);
    let added = |params| json!({"method": "note/added", "params": params});
    let blocks = |block| note("blocks", json!([{"type": "text", "text": ""}, block]));
    let news = [
        ("v2/NoteAddParams", json!({"title": "a", "pin": 1}), " at /pin: expected no such member, found 1"),
        (
            "v2/Note",
            note("color", json!("red")),
            r#" at /color: expected one of "white", "yellow", found "red""#,
        ),
        (
            "v2/Note",
            blocks(json!({"type": "video"})),
            r#" at /blocks/1/type: expected one of "text", "image", found "video""#,
        ),
        (
            "ServerNotification",
            json!({"method": "note/lost"}),
            r#" at /method: expected one of "failed", "note/added", found "note/lost""#,
        ),
        ("ClientNotification", json!({"method": "hello"}), r#" at /method: expected nothing, found "hello""#),
        (
            "Failure",
            json!({"dns": 1}),
            r#": expected an object with the member "http" or one of "full", "locked", found an object"#,
        ),
    ];
    let faults = [
        ("v2/Note", json!([]), ": expected an object, found an array of length 0"),
        ("v2/Note", json!({"id": 1}), " at /blocks: expected an array, found nothing"),
        ("v2/Note", note("id", json!(-1)), " at /id: expected an integer (uint32), found -1"),
        ("v2/Note", note("color", json!(5)), r#" at /color: expected one of "white", "yellow", found 5"#),
        ("v2/Note", note("owner", json!(true)), " at /owner: expected a string or null, found true"),
        ("v2/Note", note("labels", json!({"a/~": 1})), " at /labels/a~1~0: expected a string, found 1"),
        (
            "v2/Note",
            note("failure", json!({"http": 65536})),
            " at /failure/http: expected an integer (uint16), found 65536",
        ),
        (
            "v2/Note",
            blocks(json!({})),
            r#" at /blocks/1/type: expected one of "text", "image", found nothing"#,
        ),
        (
            "ServerNotification",
            added(blocks(json!({"type": "image", "size": [1]}))),
            " at /params/blocks/1/size: expected an array of exactly 2 items, found an array of length 1",
        ),
        ("v2/Widget", json!({"type": "clock"}), " at /ticks: expected a boolean, found nothing"),
    ];
    let news = news.into_iter().map(|(name, value, error)| (name, value, error, true));
    let faults = faults.into_iter().map(|(name, value, error)| (name, value, error, false));
    assert_errors(&project, news.chain(faults).collect());

    let both = json!({"id": 1, "blocks": [{"type": "video"}], "owner": 5});
    let answer = project.ask(&[Question::new("generated/v2", "Note", both)]).remove(0);
    assert_eq!(answer.lenient.unwrap(), "invalid Note at /owner: expected a string or null, found 5");
}

#[test]
fn a_broken_variant_does_not_pass_as_its_neighbour() {
    let variant = |tag: &str, member: &str, of: &str| {
        let properties = json!({"type": {"const": tag}, member: {"type": of}});
        json!({"type": "object", "required": ["type"], "properties": properties})
    };
    let variants = [
        variant("text", "hint", "string"),
        variant("text", "choices", "array"),
        variant("count", "least", "number"),
    ];
    let project = Project::of(&contract(&json!({"title": "Field", "anyOf": variants})));
    project.compile(&[]);
    let error = r#" at /least: expected a number, found "1""#;
    assert_errors(&project, vec![("Field", json!({"type": "count", "least": "1"}), error, false)]);
}

#[test]
fn a_flattened_enum_may_gain_a_variant() {
    let with =
        |name: &str| json!({"type": "object", "required": [name], "properties": {name: {"type": "number"}}});
    let mut schema = with("n");
    (schema["title"], schema["anyOf"]) = ("Step".into(), json!([with("Left"), with("Right")]));
    let project = Project::of(&contract(&schema));
    project.compile(&[]);
    let unknown = r#": expected an object with one of "Left", "Right", found an object"#;
    let cases = vec![
        ("Step", json!({"n": 1, "Up": 2}), unknown, true),
        ("Step", json!({"n": 1}), unknown, false),
        ("Step", json!({"n": 1, "Right": null}), " at /Right: expected a number, found null", false),
    ];
    assert_errors(&project, cases);
}

#[test]
fn values_that_json_cannot_carry() {
    let project = Project::of(&notes());
    project.compile(&[]);
    let script = r#"
        import { MismatchError, v2 } from "./generated/index.js";
        const sized = (width) => v2.isBlock({ type: "image", size: [width, 1] });
        console.log(sized(1), sized(NaN), sized(Infinity), sized(1n), sized(undefined));
        console.log(v2.isNoteAddParams({ title: "a", pin: undefined }), v2.isNote(undefined));
        try {
          v2.parseNote({ id: 1n });
        } catch (error) {
          console.log(error instanceof MismatchError, [error.path, error.expected, error.found].join("|"));
        }
    "#;
    let expected = "true false false false false\ntrue false\ntrue /id|an integer (uint32)|a bigint\n";
    assert_eq!(node::run(project.path(), script), expected);
}

#[test]
fn lenient_mode_checks_a_variant_whose_tag_may_be_absent() {
    let variant = |tag, required| json!({"type": "object", "required": [required], "properties": {"type": {"const": tag}}});
    let project = Project::of(&contract(
        &json!({"anyOf": [variant("waiting", "type"), variant("complete", "content")]}),
    ));
    project.compile(&[]);
    let values = [json!({"content": 1}), json!({"type": "later"}), json!({"type": "complete"}), json!({})];
    let answers = project.ask(&values.map(|value| Question::new("generated", "Root", value)));
    assert_eq!(
        Vec::from_iter(answers.iter().map(|answer| answer.lenient.is_none())),
        [true, true, false, false]
    );
}
