//! YAML means what the same document means in JSON, by the core schema of YAML 1.2.

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::read;

use crate::errors::refused;

#[track_caller]
fn same(yaml: &str, json: Value) {
    assert_eq!(read::from_slice(yaml.as_bytes()).unwrap(), read::from_value(&json).unwrap(), "{yaml}");
}

#[test]
fn scalars_follow_the_core_schema() {
    let texts = "no on off yes y tRue 2001-01-01 1:30 1_000 0b1 0x 0o8 -0x1 1.2.3 . + 1e inf nan ++1 1e+-1";
    for text in texts.split(' ') {
        same(&format!("const: {text}"), json!({"const": text}));
    }
    for (text, value) in [
        ("", json!(null)),
        ("~", json!(null)),
        ("NULL", json!(null)),
        ("True", json!(true)),
        ("010", json!(10)),
        ("+1", json!(1)),
        ("0o17", json!(15)),
        ("0xFf", json!(255)),
        ("-.5", json!(-0.5)),
        ("1e3", json!(1000.0)),
        ("9007199254740993", json!(9_007_199_254_740_993_u64)),
        ("18446744073709551615", json!(u64::MAX)),
        ("-9223372036854775808", json!(i64::MIN)),
        ("18446744073709551616", json!(18_446_744_073_709_551_616.0)),
        ("'1'", json!("1")),
        ("!!str true", json!("true")),
        ("! 1", json!("1")),
        ("!!int '1'", json!(1)),
        ("!!seq [1]", json!([1])),
        (">-\n  a\n  b", json!("a b")),
    ] {
        same(&format!("const: {text}"), json!({"const": value}));
    }
    same("type: [string, null]", json!({"type": ["string", "null"]}));
}

#[test]
fn keys_are_text_as_written() {
    same(
        "properties: {200: true, 1.10: true, null: true, on: true, '<<': true}",
        json!({"properties": {"200": true, "1.10": true, "null": true, "on": true, "<<": true}}),
    );
    refused("properties:\n  [a]: true", &["key is a list", "line 2"]);
    refused("properties:\n  1: true\n  '1': false", &["the key `1` is repeated", "line 3 column 3"]);
}

#[test]
fn aliases_and_merge_keys_are_expanded() {
    let yaml = "x-a: &a {type: string, minLength: 1}\nx-b: &b {minLength: 2, maxLength: 3}\n\
                properties:\n  &k p: *a\n  q: {maxLength: 9, <<: [*a, *b]}\n  r: {<<: *a, minLength: 5}\nrequired: [*k]";
    let properties = json!({
        "p": {"type": "string", "minLength": 1},
        "q": {"type": "string", "minLength": 1, "maxLength": 9},
        "r": {"type": "string", "minLength": 5},
    });
    same(yaml, json!({"properties": properties, "required": ["p"]}));
    refused("items: &a\n  items: *a", &["inside its own anchor", "$ref", "line 2"]);
    refused("items: *a", &["invalid YAML", "line 1"]);
    refused("<<: 1", &["only merge mappings"]);
}

#[test]
fn aliases_cannot_grow_or_nest_without_bound() {
    let chain = |first: &str, count, wrap: fn(String) -> String| {
        let level = |n| format!("a{n}: &a{n} {}\n", wrap(format!("*a{}", n - 1)));
        format!("a0: &a0 {first}\n{}", String::from_iter((1..count).map(level)))
    };
    let tenfold = |alias: String| format!("[{}]", vec![alias; 10].join(", "));
    refused(chain("lol", 10, tenfold), &["aliases expand", "1000000", "line 7"]);
    refused(chain(&"x".repeat(1 << 20), 4, tenfold), &["aliases expand"]);
    refused(chain("x", 200, |alias| format!("[{alias}]")), &["127 levels", "line 128"]);
    refused(format!("a: {}", "[".repeat(200) + &"]".repeat(200)), &["127 levels"]);
}

#[test]
fn a_file_holds_one_document_in_any_usual_encoding() {
    let expected = json!({"description": "a\nb\n", "type": "string"});
    let text = "\u{feff}%YAML 1.2\r\n---\r\n# a comment\r\ndescription: |\r\n  a\r\n  b\r\ntype: string\r\n...\r\n---\r\n";
    same(text, expected.clone());
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read::from_slice(&wide).unwrap(), read::from_value(&expected).unwrap());
    refused("type: string\n---\ntype: number", &["more than one YAML document", "line 3"]);
    refused("# nothing", &["empty"]);
}

#[test]
fn errors_have_their_line() {
    refused("type: object\r\nproperties:\r\n  a: b: c\r\n", &["invalid YAML", "line 3"]);
    refused("type: number\nmaximum: .inf", &["cannot hold", "line 2 column 10"]);
    refused("items: !include a.yaml", &["`!include`", "$ref", "line 1"]);
    refused("const: !!int a", &["is no `!!int`"]);
    refused("items:\n  $ref: #/definitions/A", &["in quotes", "#/items/$ref"]);
}
