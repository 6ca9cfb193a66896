//! Integers beyond 2^53, judged by a real serde server, the compiler, Node and Chromium.

#[allow(dead_code)]
#[path = "../../../../examples/shapes/ledger.rs"]
mod ledger;
mod server;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::{Contract, EVERY_TYPE};
use wiredrift::internals::judge::breaking;
use wiredrift::internals::{emit, read};
use wiredrift_tests::{bank, node, shapes};

use crate::project::{Project, Question, STRICTEST, contract};

/// A compiled project with the ledger's client, and `script` beside it as `script.ts`.
fn ledger_with(script: &str) -> Project {
    let project = Project::of(&shapes::contract("ledger"));
    project.write("generated/script.ts", script);
    project.compile(STRICTEST);
    project
}

fn marked(source: &Value, path: &str) -> Contract {
    let mut contract = contract(source);
    contract.mark_bigints(path).unwrap_or_else(|error| panic!("{error}"));
    contract
}

#[test]
fn a_real_server_gets_every_digit_back_from_node_and_from_a_browser() {
    let project = ledger_with(include_str!("story.ts"));
    let (_runtime, address) = server::start();
    let script = format!(
        "const [url, modules] = {};\n{}",
        json!([format!("ws://{address}"), node::node_modules()]),
        include_str!("both.js")
    );
    let story = [
        "newest: 9007199254740993",
        "asked to confirm: 9007199254740993",
        "deleted: true",
        "told of: 9007199254740993",
        "missing: 9007199254740992",
        "echoed: true",
        "in a batch: 9007199254740993 100000000000000000000",
        "reminder: 18446744073709551615",
        "invalid result of `unmarked`: invalid Plain at /id: expected an integer within ±(2^53 - 1), found \
         9007199254740993; to keep every digit, mark it `#[wire(bigint)]` or list it under `bigint` in wiredrift.toml",
    ];
    assert_eq!(Vec::from_iter(node::run(project.path(), &script).lines()), [story, story].concat());
}

#[test]
fn parsers_give_a_bigint_in_every_construct() {
    let project = ledger_with(include_str!("types.ts"));
    project.lint();
    project.write("entry.json", &serde_json::to_string(&server::entry()).unwrap());
    assert_eq!(node::run(project.path(), include_str!("parsers.js")), "done\n");
}

#[test]
fn a_listed_integer_beyond_2_53_keeps_its_digits() {
    let source = json!({"title": "Mask", "enum": [1, 9_007_199_254_740_993_u64, u64::MAX]});
    let project = Project::of(&contract(&source));
    project.compile(STRICTEST);
    let script = r#"import { parseMask, readJson } from "./generated/index.js";
        for (const text of ["1", "9007199254740993", "18446744073709551615", "9007199254740992", "18446744073709551614"]) {
          try { console.log(parseMask(readJson(text))); } catch (error) { console.log(error.name); }
        }"#;
    let printed = ["1", "9007199254740993n", "18446744073709551615n", "MismatchError", "MismatchError"];
    assert_eq!(Vec::from_iter(node::run(project.path(), script).lines()), printed);
}

#[test]
fn examples_have_bigints_also_where_only_a_long_one_fits() {
    let members = json!({"id": {"type": "integer"}, "huge": {"type": "integer", "minimum": u64::MAX - 1}});
    let source = json!({"title": "Key", "type": "object", "properties": members, "required": ["id", "huge"]});
    let project = Project::of(&marked(&source, EVERY_TYPE));
    project.compile(STRICTEST);
    let script = r#"import { exampleKey } from "./generated/examples.js";
        console.log(exampleKey().id, exampleKey({ id: 2n ** 60n + 1n }));"#;
    let printed = node::run(project.path(), script);
    assert_eq!(printed, "1n { id: 1152921504606846977n, huge: 18446744073709551614n }\n");
}

#[test]
fn json_text_keeps_every_integer_and_all_else() {
    let project = ledger_with("export {};");
    let mut random = fastrand::Rng::with_seed(1);
    let values = Value::from_iter((0..2000).map(|_| random_json(&mut random, 4)));
    project.write("values.json", &serde_json::to_string_pretty(&values).unwrap());
    let written = node::run(project.path(), include_str!("text.js"));
    assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), values);
}

fn random_json(random: &mut fastrand::Rng, depth: u8) -> Value {
    let pieces = ["\"", "\\", "9007199254740993", "bigint:", "-", ":", ",", "é", "\n", "__proto__", "1"];
    let text = |random: &mut fastrand::Rng| {
        String::from_iter((0..random.u8(..4)).map(|_| pieces[random.usize(..pieces.len())]))
    };
    match random.u8(..if depth == 0 { 5 } else { 8 }) {
        0 => (random.u64(..) >> random.u8(..16)).into(),
        1 => (random.i64(..) >> random.u8(..64)).into(),
        2 => ((1_i64 << 53) + random.i64(-2..=2)).into(),
        3 => (f64::from(random.i16(..)) + 0.5).into(),
        4 => text(random).into(),
        5 => (0..random.u8(..4)).map(|_| random_json(random, depth - 1)).collect(),
        _ => (0..random.u8(..4)).map(|_| (text(random), random_json(random, depth - 1))).collect(),
    }
}

#[test]
fn no_variant_and_no_leniency_lets_a_rounded_integer_through() {
    let object = |members: Value| json!({"type": "object", "required": Vec::from_iter(members.as_object().unwrap().keys()), "properties": members});
    let (integer, number) = (json!({"type": "integer"}), json!({"type": "number"}));
    let tagged = |tag: Value| object(json!({"type": tag, "id": integer}));
    let source = json!({"title": "Root", "type": "object", "properties": {
        "unbounded": integer,
        "list": {"type": "array", "items": {"type": ["integer", "null"], "format": "int64"}},
        "map": {"type": "object", "additionalProperties": integer},
        "float": number,
        "anything": true,
        "orAnyObject": {"anyOf": [object(json!({"id": integer})), {"type": "object"}]},
        "orFloat": {"anyOf": [object(json!({"id": integer, "a": true})), object(json!({"id": number, "b": true}))]},
        "tagged": {"anyOf": [
            tagged(json!({"const": "a"})), tagged(json!({"const": "b"})), object(json!({"type": {"type": "string"}})),
        ]},
    }});
    let (safe, long) = ((1_i64 << 53) - 1, 1_i64 << 53);
    let cases = [
        (json!({"unbounded": safe, "list": [-safe]}), None),
        (json!({"float": long, "anything": long, "undeclared": long}), None),
        (json!({"orFloat": {"id": long, "b": 1}}), None),
        (json!({"unbounded": long}), Some("/unbounded")),
        (json!({"unbounded": 1e300}), Some("/unbounded")),
        (json!({"list": [null, -long]}), Some("/list/1")),
        (json!({"map": {"a": long}}), Some("/map/a")),
        (json!({"orAnyObject": {"id": long}}), Some("/orAnyObject/id")),
        (json!({"orFloat": {"id": long, "a": 1}}), Some("/orFloat/id")),
        (json!({"tagged": {"type": "a", "id": long}}), Some("/tagged/id")),
    ];
    let project = Project::of(&contract(&source));
    project.compile(STRICTEST);
    let questions =
        Vec::from_iter(cases.iter().map(|(value, _)| Question::new("generated", "Root", value.clone())));
    for ((value, path), answer) in cases.iter().zip(project.ask(&questions)) {
        assert!(answer.fits, "the guard says what the schema says of {value}");
        assert_eq!(answer.exact, answer.lenient);
        let place = answer.exact.as_deref().map(|message| message.split([' ', ':']).nth(3).unwrap());
        assert_eq!(place, *path, "{value}");
    }
}

#[test]
fn a_foreign_schema_keeps_its_bounds_exactly() {
    let source = json!({"title": "Root", "type": "object", "definitions": {"BigInt": {"type": "integer"}}, "properties": {
        "above": {"type": "integer", "exclusiveMinimum": 9_007_199_254_740_992_u64, "maximum": 1e30},
        "fraction": {"type": "integer", "minimum": -1.5},
        "even": {"type": "integer", "multipleOf": 2},
        "both": {"allOf": [{"$ref": "#/definitions/BigInt"}, {"type": "integer", "minimum": 1, "maximum": 9}]},
        "small": {"type": "integer", "format": "int32"},
    }});
    let project = Project::of(&marked(&source, EVERY_TYPE));
    project
        .write("use.ts", "export const root: import('./generated/index.js').Root = { both: 1n, small: 1 };");
    project.compile(STRICTEST);
    let script = "import { isRoot, parseRoot } from './generated/index.js';
        const edges = [['above', 2n ** 53n + 1n, -1n], ['above', BigInt(1e30), 1n], ['fraction', -1n, -1n],
          ['even', 2n ** 60n, 1n], ['both', 9n, 1n]];
        for (const [name, last, step] of edges) console.log(isRoot({ [name]: last }), isRoot({ [name]: last + step }));
        console.log(parseRoot({ both: 2, small: 2 }));";
    assert_eq!(node::run(project.path(), script), "true false\n".repeat(5) + "{ both: 2n, small: 2 }\n");
}

#[test]
fn the_ids_of_requests_and_subscriptions_stay_numbers() {
    let mut contract = bank();
    contract.mark_bigints(EVERY_TYPE).unwrap();
    let subscribing = Vec::from_iter(contract.methods.iter().filter(|method| method.subscription.is_some()));
    assert!(!subscribing.is_empty());
    for method in subscribing {
        assert!(!contract.may_be_bigint(method.result.as_ref().unwrap()));
    }
    Project::of(&contract).compile(STRICTEST);
}

#[test]
fn only_what_has_a_bigint_pays_for_it() {
    let contract = shapes::contract("ledger");
    let files = emit::typescript::files(&contract).unwrap();
    assert!(!files["Gauge.ts"].contains("fill") && !files["Gauge.ts"].contains("big"));
}

#[test]
fn the_contract_file_keeps_the_marks() {
    let contract = shapes::contract("ledger");
    let read_back = read::from_slice(emit::schema::contract_file(&contract).as_bytes()).unwrap();
    assert_eq!(emit::typescript::files(&read_back).unwrap(), emit::typescript::files(&contract).unwrap());
}

#[test]
fn a_mark_breaks_source_code_but_no_peer() {
    let version = |format: &str| json!({"title": "Note", "type": "object", "properties": {"id": {"type": "integer", "format": format}}});
    let (plain, wide) = (contract(&version("uint64")), marked(&version("uint64"), "Note.id"));
    let compare = |old: &Contract, new: &Contract| breaking::compare(old, new, &Default::default());
    for (old, new, words) in
        [(&plain, &wide, "`Note.id` is now a `bigint`"), (&wide, &plain, "`Note.id` is no longer")]
    {
        let [finding] = &compare(old, new)[..] else { panic!("one finding is expected") };
        assert_eq!((finding.rule, finding.level), ("bigint-changed", wiredrift::Level::Source));
        assert!(finding.message.starts_with(words), "{}", finding.message);
    }
    assert!(compare(&wide, &wide).is_empty());

    // An accepted break stays accepted.
    let narrow = contract(&version("uint32"));
    let [before, after] = [&plain, &wide].map(|new| {
        let finding = compare(&narrow, new).remove(0);
        (breaking::fingerprint(&finding, &narrow, new), finding.message)
    });
    assert_eq!(before, after);
}
