//! A protocol whose names and docs try to be more than text.

use serde_json::{Value, json};
use wiredrift::internals::contract::{About, Contract, DeclaredError};

const KEYWORDS_AND_CLASHES: &str = "type Type TYPE self Self super crate gen async fn match mod true _ __proto__ \
    Option Some None Result Ok Vec String string Box Map Value Number Maybe Frame Json BTreeMap Default Clone \
    Debug Unknown unknown Error LAYOUT METHODS __json __S __D client server errors std core serde serde_json rustfmt \
    wiredrift_rpc lib main con ClientNotification RequestId u8 str bool a_b aB a-b A_B ab AB meta _meta extra new \
    clone len foo token payload with_a a_or_default is_a from_a into_a to_a as_a 1 1a 2.0 v2 v10 < >= * ../up \
    C:\\x größe 名前 😀 */ \" ' ` ``` [link] <b> {} # r#x $ref";

const OTHER_NAMES: [&str; 6] = ["", " ", "a\nb", "a\r\0b", "\u{202e}right", "zero\u{200b}width"];

const DOCS: [&str; 22] = [
    "```\npanic!()\n```",
    "```rust\npanic!()",
    "~~~\n```\npanic!()\n~~~",
    "Text.\n\n    panic!()\n\nMore.",
    "\tpanic!()\n\n\tpanic!()",
    "- ```\n  panic!()\n  ```",
    "> ~~~\n> panic!()",
    "-     panic!()\n\n>     panic!()",
    "1. one\nlazy\n       deep\n\n        panic!()",
    "[Missing], [`missing`], [a](b), [a][b], [^1] and [a](https://example.com).\n\n[b]: missing",
    "Vec<T>, <div>, <!-- and <https://example.com>, or https://example.com/a_(b).",
    "`open [a]\nclosed` <i> \\`[a]\\` ``a`[b]``",
    "| `a|[b]` | c |\n|---|---|\n| `<d>|<e>` | f |",
    "*/ /* \" '\r#![no_std]\u{202e}\0",
    "/ four slashes\n! and a bang",
    "# Safety\n\n",
    " \n ",
    "['quoted'] \u{a0}",
    "\"\"\"; raise SystemExit(1); \"\"\"\"",
    "\\N{ \\x \\u12 ends in \\",
    "\"quoted\"",
    ">>> raise SystemExit(1)",
];

/// Keywords, clashes and signs, those of `more`, and names of every length around those at which rustfmt breaks a line.
pub fn names(more: &str) -> Vec<String> {
    let long = (20..100).step_by(3).chain([300]).map(|length| format!("a{}Z", "b".repeat(length)));
    KEYWORDS_AND_CLASHES
        .split(' ')
        .chain(more.split_whitespace())
        .chain(OTHER_NAMES)
        .map(str::to_owned)
        .chain(long)
        .collect()
}

fn reference(steps: &[&str]) -> Value {
    let escape = |step: &&str| step.replace('~', "~0").replace('/', "~1").replace('#', "%23");
    json!({"$ref": format!("#/definitions/{}", Vec::from_iter(steps.iter().map(escape)).join("/"))})
}

fn object(members: &[(&str, Value)]) -> Value {
    let required = Vec::from_iter(members.iter().map(|(name, _)| name));
    json!({"type": "object", "required": required, "properties": Value::from_iter(members.iter().cloned())})
}

/// A protocol with each name as a method, namespace, type, member, tag, value and default.
fn protocol(names: &[String]) -> Value {
    let documented = || names.iter().map(String::as_str).zip(DOCS.iter().cycle());
    let mut definitions = json!({"Space": {}});
    let (mut methods, mut members, mut variants, mut externals) = (vec![], json!({}), vec![], vec![]);
    for (name, docs) in documented() {
        let variant =
            |case| object(&[("kind of", json!({"const": case})), (name, json!({"type": "string"}))]);
        definitions["Space"][name] = json!({"description": docs, "anyOf": [variant(name), variant("other")]});
        definitions[name] = match name.len() % 2 {
            0 if name != "ClientNotification" => {
                json!({"Inner": object(&[(name, reference(&["Space", name]))])})
            }
            _ => json!({"description": docs, "deprecated": true, "type": "string", "enum": [name]}),
        };
        let frame = [
            ("id", json!(true)),
            ("method", json!({"enum": [name]})),
            ("params", reference(&["Space", name])),
        ];
        methods.push(object(&frame));
        if let Some(method) = methods.last_mut().filter(|_| name.len() > 1) {
            method["description"] = json!(docs);
        }
        members[name] = json!({"description": docs, "type": "string", "default": name, "format": name});
        variants.push(variant(name));
        externals.push(object(&[(name, json!({"type": "integer"}))]));
    }
    definitions.as_object_mut().unwrap().remove("ClientNotification");
    definitions["ClientRequest"] = json!({"oneOf": methods});
    definitions["ServerNotification"] =
        json!({"oneOf": [object(&[("method", json!({"enum": ["Unknown"]}))])]});
    definitions["Members"] = json!({"type": "object", "properties": members, "additionalProperties": true});
    definitions["Values"] = json!({"enum": names});
    definitions["Tagged"] = json!({"oneOf": variants});
    definitions["External"] = json!({"oneOf": externals});
    json!({"title": "`\n", "description": DOCS.join("\n\n"), "definitions": definitions})
}

/// The contract of that protocol.
pub fn contract(names: &[String]) -> Contract {
    let mut contract = wiredrift::internals::read::from_value(&protocol(names)).unwrap();
    // Each request gets an error with its own name, docs and params.
    for (method, code) in contract.methods.iter_mut().filter(|method| method.channel.is_request()).zip(-9..) {
        let (name, data) = (method.name.clone(), method.params.clone());
        let (message, about) = (format!("{name} {:?}", method.about.docs), method.about.clone());
        let about = if code % 2 == 0 { about } else { About { deprecated: true, ..About::default() } };
        method.errors.push(DeclaredError { name, code, message, data, data_value: None, about });
    }
    contract
}

/// For each name, a value of each root type that uses it.
pub fn values(names: &[String]) -> Vec<(&'static str, Value)> {
    let cases = names.iter().flat_map(|name| {
        let variant = json!({"kind of": name, name: "a"});
        [
            ("ClientRequest", json!({"jsonrpc": "2.0", "id": 1, "method": name, "params": variant})),
            ("Members", json!({ name: "a" })),
            ("Values", json!(name)),
            ("Tagged", variant),
            ("External", json!({ name: 1 })),
        ]
    });
    cases.collect()
}
