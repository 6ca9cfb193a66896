//! Forms of foreign schemas that must be judged: bags of definitions, conditions, patterns, and MCP's results.

use serde_json::{Map, Value, json};
use wiredrift::internals::contract::Side;
use wiredrift::internals::judge::breaking::{self, Options};
use wiredrift::internals::read;
use wiredrift::{Level, Protocol};

use crate::{compare, outline};

fn levels(old: &Value, new: &Value) -> Vec<Level> {
    // The library reads on a stack that is deep enough for a long chain of `else`.
    let [old, new] = [old, new].map(|source| Protocol::from_slice(source.to_string().as_bytes()).unwrap());
    let mut levels =
        Vec::from_iter(new.compare_with(&old, &Options::default()).iter().map(|finding| finding.level));
    levels.retain(|level| *level != Level::Note);
    levels.dedup();
    levels
}

#[test]
fn definitions_inside_definitions_are_judged_too() {
    let places: [fn(Value) -> Value; 4] = [
        |types| json!({"$defs": {"v2": {"$defs": types}}}),
        |types| json!({"definitions": {"Outer": {"type": "object", "definitions": types}}}),
        |types| json!({"definitions": {}, "components": {"schemas": types}}),
        |types| json!({"type": "object", "additionalProperties": true, "definitions": types}),
    ];
    for place in places {
        let [old, new] = ["string", "integer"].map(|kind| place(json!({"A": {"type": kind}})));
        assert_eq!(levels(&old, &new), [Level::Break], "{old}");
    }
}

#[test]
fn with_no_root_and_no_methods_every_definition_is_judged() {
    let versions: [fn(Value) -> Value; 3] = [
        |types| json!({"definitions": types}),
        |types| json!({"title": "Debugger", "type": "object", "$defs": types}),
        |types| json!({"openrpc": "1.3.2", "methods": [], "components": {"schemas": types}}),
    ];
    for version in versions {
        let [old, new] = ["integer", "number"].map(|name| version(json!({"A": {"type": name}, "B": true})));
        assert_eq!(outline(&compare(&old, &new)), ["type-changed A new"]);
    }
}

/// `count` branches in one of the ways to write them. The first has the `members`.
fn conditions(style: usize, count: usize, members: &Value) -> Value {
    let mut definitions = Map::new();
    let mut named = |name: String, schema: Value| {
        definitions.insert(name.clone(), schema);
        json!({"$ref": format!("#/definitions/{name}")})
    };
    let (mut tags, mut branches) = (Vec::new(), Vec::new());
    for n in 0..count {
        let values = Vec::from_iter((0..=style & 1).map(|alias| format!("k{n}-{alias}")));
        let mut test = json!({"properties": {"kind": {"enum": values}}});
        tags.extend(values);
        if style & 2 > 0 {
            test["required"] = json!(["kind"]);
        }
        let own = if n == 0 { members.clone() } else { json!({format!("a{n}"): {"type": "string"}}) };
        let then = json!({"properties": own, "required": [format!("a{n}")]});
        branches.push(match style & 4 {
            0 => json!({"if": test, "then": then}),
            _ => json!({"if": named(format!("If{n}"), test), "then": named(format!("Then{n}"), then)}),
        });
    }
    if style & 8 > 0 {
        let chain = branches.drain(..).rev().reduce(|later, mut branch| {
            branch["else"] = later;
            branch
        });
        branches.extend(chain);
    } else if style & 4 > 0 {
        branches =
            branches.into_iter().zip(0..).map(|(branch, n)| named(format!("Case{n}"), branch)).collect();
    }
    let mut schema = json!({"allOf": branches, "definitions": definitions});
    if style & 16 > 0 {
        schema["type"] = "object".into();
        schema["required"] = json!(["kind"]);
        schema["properties"] = json!({"kind": {"enum": tags}});
    }
    schema
}

#[test]
fn a_hundred_conditions_on_one_member_are_decided() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "number"}));
    for style in 0..32 {
        // A hundred are slow in a debug build, so most styles get ten.
        let version = |members| conditions(style, if style % 5 == 1 { 100 } else { 10 }, &members);
        let (old, more) = (version(json!({"a0": text})), version(json!({"a0": text, "note": text})));
        assert_eq!(levels(&more, &old), [Level::Lossy], "style {style}");
        assert_eq!(levels(&old, &version(json!({"a0": number}))), [Level::Break], "style {style}");
    }
}

#[test]
fn look_arounds_and_other_dialects_are_compared_exactly() {
    let text = |pattern| json!({"type": "string", "pattern": pattern});
    let compared = |old, new| outline(&compare(&text(old), &text(new)));
    assert_eq!(compared(r"^(?!\s)(\w+\s?)*$", r"^(?:\w+\s)*\w*$"), [""; 0]);
    assert_eq!(
        compared(r"^(?=.*\d).{8,}(?<!x)$", r"^(?=.*\d).{9,}(?<!x)$"),
        ["constraint-tightened Root old"]
    );
    assert_eq!(compared(r"(?i)\A[a-c]+\z", "^[a-cA-C]+$"), [""; 0]);
    let listed = json!({"enum": ["ok", "TheQuickBrownFoxJumpsOverTheLazyDogAgain!"]});
    assert_eq!(levels(&listed, &text(r"^(?!\s)(\w+\s?)*$")), [Level::Break]);
}

#[test]
fn a_pattern_that_cannot_decide_is_unknown_only_where_a_change_reaches_it() {
    let (odd, text) = (json!({"type": "string", "pattern": r"\G"}), json!({"type": "string"}));
    let object = |members: Value| json!({"type": "object", "required": ["s"], "properties": members});
    let (old, more) = (object(json!({"s": odd})), object(json!({"s": odd, "t": text})));
    assert_eq!(levels(&old, &more), []);
    assert_eq!(levels(&more, &old), [Level::Lossy]);
    assert_eq!(levels(&more, &object(json!({"s": odd, "t": {"type": "null"}}))), [Level::Break]);
    assert_eq!(levels(&old, &object(json!({"s": text}))), [Level::Unknown]);
    assert_eq!(levels(&json!({"const": "a"}), &json!({"anyOf": [odd], "const": "a"})), [Level::Unknown]);
    let keyed = |value| json!({"properties": {"a": true}, "patternProperties": {r"\G": {"type": value}}});
    assert_eq!(levels(&keyed("string"), &keyed("integer")), [Level::Unknown]);
}

fn mcp(content: &str) -> Value {
    let to = |name: &str| json!({"$ref": format!("#/$defs/{name}")});
    let (meta, text) = (json!({"type": "object"}), json!({"type": "string"}));
    json!({"$defs": {
        "ClientRequest": to("CallToolRequest"), "ClientResult": true, "ServerResult": true,
        "CallToolRequest": {"properties": {"method": {"const": "tools/call"}}},
        "CallToolResultResponse": {"properties": {"result": {"anyOf": [to("InputRequiredResult"), to("CallToolResult")]}}},
        "InputRequiredResult": {"type": "object", "required": ["resultType"], "properties": {"_meta": meta, "resultType": text}},
        "CallToolResult": {
            "type": "object",
            "required": ["content", "resultType"],
            "properties": {"_meta": meta, "resultType": text, "content": {"type": content}},
        },
    }})
}

#[test]
fn a_broken_mcp_result_does_not_pass_as_one_that_requires_input() {
    let [old, new] = ["array", "integer"].map(|content| read::from_value(&mcp(content)).unwrap());
    for lenient in [vec![], vec![Side::Client]] {
        let options = Options { protect: vec![Side::Client], lenient, ..Options::default() };
        assert_eq!(
            outline(&breaking::compare(&old, &new, &options)),
            ["type-changed CallToolResult/content new"]
        );
    }
}

#[test]
fn a_change_in_a_stored_base_type_is_one_finding() {
    let version = |seq: Value| {
        let extending = |base: &str, kind: u8| json!({"allOf": [{"$ref": format!("#/definitions/{base}")}, {"properties": {"kind": {"maximum": kind}}}]});
        let base = json!({"type": "object", "properties": {"seq": seq, "kind": {"type": "integer"}}});
        let mut types = json!({"Base": base, "Middle": extending("Base", 9)});
        (0..4).for_each(|kind| types[format!("Leaf{kind}")] = extending("Middle", kind));
        json!({"definitions": types})
    };
    let findings =
        compare(&version(json!({"type": "integer"})), &version(json!({"type": "integer", "minimum": 1})));
    assert_eq!(outline(&findings), ["constraint-tightened Base/seq old"]);
    assert!(findings[0].message.contains("`Base` or `Leaf0` or `Leaf1` or 3 other types"), "{findings:?}");
}
