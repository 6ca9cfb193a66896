use serde_json::{Value, json};

use super::{Matcher, ValuePath};
use crate::contract::{Form, Shape};
use crate::read;
use crate::values::Tape;

/// Each mismatch and each undeclared member, from a tape.
fn remarks(schema: Value, value: Value) -> Vec<String> {
    let contract = read::from_value(&schema).unwrap();
    let root = Shape::Ref(contract.root.clone().unwrap());
    let text = value.to_string();
    let (is_valid, remarks) = remarks_of(&mut Matcher::new(&contract, Form::Published), &root, &text);
    assert_eq!(contract.accepts(&root, Form::Published, &value), is_valid);
    remarks
}

/// Whether the JSON `text` has no mismatch, and the remarks on it.
fn remarks_of<'a>(matcher: &mut Matcher<'a>, root: &'a Shape, text: &str) -> (bool, Vec<String>) {
    let mut tape = Tape::default();
    let parsed = tape.parse(text).unwrap();
    let mismatches = matcher.mismatches(root, parsed.root(), &ValuePath::Root);
    let mut remarks: Vec<_> =
        mismatches.iter().map(|m| format!("{}: {}", m.pointer(), m.describe(matcher.contract))).collect();
    matcher.undeclared(parsed.root(), &ValuePath::Root, &mut |path| remarks.push(format!("{path}?")));
    (mismatches.is_empty(), remarks)
}

fn object(members: Value) -> Value {
    let required: Vec<_> = members.as_object().unwrap().keys().collect();
    json!({"type": "object", "required": required, "properties": members})
}

#[test]
fn every_mismatch_of_a_value_is_told() {
    let list = json!({"type": "array", "items": {"type": "integer"}});
    let schema = object(json!({"a/b": list, "name": {"type": ["string", "null"]}}));
    let expected = [
        r#"/a~1b/1: expected an integer, found "x""#,
        "/a~1b/2: expected an integer, found 1.5",
        "/name: expected a string or null, found no such member",
    ];
    assert_eq!(remarks(schema, json!({"a/b": [1.0, "x", 1.5]})), expected);
}

#[test]
fn a_bad_tag_is_told_at_the_tag() {
    let variant = |tag| object(json!({"type": {"const": tag}, "n": {"type": "integer"}}));
    let told = |value| remarks(json!({"oneOf": [variant("a"), variant("b"), {"type": "null"}]}), value);
    assert_eq!(told(json!({"type": "c", "n": 1})), [r#"/type: expected "a" or "b", found "c""#]);
    assert_eq!(told(json!({"n": 1})), [r#"/type: expected "a" or "b", found no such member"#]);
    assert_eq!(told(json!({"type": "b", "n": true})), ["/n: expected an integer, found true"]);
}

#[test]
fn with_no_tag_the_closest_variant_is_blamed() {
    let variant = |name: &str| object(json!({"uri": {"type": "string"}, name: {"type": "string"}}));
    let told = |value| remarks(json!({"oneOf": [variant("text"), variant("blob")]}), value);
    assert_eq!(told(json!({"uri": "", "blob": 1})), ["/blob: expected a string, found 1"]);
    assert_eq!(told(json!({"other": 1})), [": expected an object, found an object that fits no variant"]);
    assert!(told(json!({"uri": "", "blob": "", "text": ""}))[0].contains("exactly one variant"));
}

#[test]
fn a_member_is_declared_by_any_shape_of_its_object() {
    let part = |name: &str| object(json!({name: {}, "inner": object(json!({name: {}}))}));
    let value = json!({"a": {"free": 1}, "b": 1, "c": 1, "inner": {"a": 1, "b": 1, "d": 1}});
    for keyword in ["allOf", "anyOf"] {
        assert_eq!(remarks(json!({keyword: [part("a"), part("b")]}), value.clone()), ["/c?", "/inner/d?"]);
    }
    let map = json!({"type": "object", "additionalProperties": object(json!({}))});
    assert_eq!(remarks(map, json!({"key": {"extra": 1}})), ["/key/extra?"]);
}

#[test]
fn what_cannot_be_checked_is_never_taken_as_decided() {
    let opaque = json!({"contains": {"const": 1}, "maxContains": 1});
    for schema in [
        json!({"not": opaque}),
        json!({"not": {"not": opaque}}),
        json!({"if": opaque, "then": false}),
        json!({"if": opaque, "else": false}),
        json!({"oneOf": [opaque, {"type": "array"}]}),
        json!({"anyOf": [opaque, {"type": "string"}]}),
    ] {
        assert_eq!(
            remarks(schema.clone(), json!([1])),
            [": wiredrift cannot check `maxContains`"],
            "{schema}"
        );
    }
    let name = json!({"pattern": "\\G"});
    for schema in [json!({"propertyNames": {"not": name}}), json!({"patternProperties": {"\\G": false}})] {
        assert_eq!(remarks(schema, json!({"a": 1}))[0], r"/a: wiredrift cannot check the pattern `\G`");
    }
}

#[test]
fn what_cannot_be_checked_hides_nothing_that_can() {
    let opaque = json!({"contains": {"const": 1}, "maxContains": 1});
    let list = json!({"type": "array"});
    assert_eq!(remarks(json!({"anyOf": [opaque, list]}), json!([1])), [""; 0]);
    assert_eq!(remarks(json!({"not": {"allOf": [opaque, {"minItems": 2}]}}), json!([1])), [""; 0]);
    assert!(remarks(json!({"oneOf": [opaque, list, list]}), json!([1]))[0].contains("exactly one"));
    assert!(remarks(json!({"allOf": [opaque, {"minItems": 2}]}), json!([1]))[0].starts_with(": expected"));
}

#[test]
fn a_repeat_is_found_in_a_long_array() {
    let mut items: Vec<_> = (0..50_000_u64).map(|n| json!({"n": u64::MAX - n, "m": 1})).collect();
    items.push(json!({"m": 1.0, "n": u64::MAX - 7}));
    let told = remarks(json!({"type": "array", "uniqueItems": true}), items.into());
    assert_eq!(told, ["/50000: expected an array without repeats, found an object again"]);
}

#[test]
fn overlapping_unions_and_parts_take_polynomial_time() {
    let nested = |leaf| (0..100).fold(leaf, |inner, _| json!({"next": inner}));
    for keyword in ["anyOf", "allOf"] {
        let link = |name: &str| json!({"type": "object", "properties": {"next": {"$ref": "#"}, name: {}}});
        let schema = json!({keyword: [link("a"), link("b"), link("c")]});
        assert_eq!(remarks(schema.clone(), nested(json!({}))), [""; 0]);
        assert_eq!(
            remarks(schema, nested(json!(1))),
            ["/next".repeat(100) + ": expected an object, found 1"]
        );
    }
}

#[test]
fn tables_give_the_answers_that_lists_do() {
    let names: Vec<_> = (0..20).map(|n| format!("n{n}")).collect();
    let members: Value = names.iter().map(|name| (name, json!({"enum": names}))).collect();
    let variant = |tag: &String| {
        let mut variant = object(json!({"type": {"const": tag}}));
        variant["properties"].as_object_mut().unwrap().extend(members.as_object().unwrap().clone());
        variant
    };
    let variants: Vec<_> = names.iter().map(variant).chain([json!({"type": "string"})]).collect();
    let mut items: Vec<_> = names.iter().cycle().take(400).map(|n| json!({"type": n, n: n})).collect();
    items.extend([json!("fallback"), json!({"type": "n20"}), json!({"type": "n3", "n19": "n20", "n20": 1})]);
    let told = remarks(json!({"type": "array", "items": {"oneOf": variants}}), items.into());
    let paths: Vec<_> = told.iter().filter_map(|remark| remark.split(':').next()).collect();
    assert_eq!(paths, ["/401/type", "/402/n19", "/402/n20?"]);
}

#[test]
fn a_matcher_with_layouts_says_what_a_new_one_does() {
    let shapes = [
        json!({}),
        json!({"type": "string"}),
        json!({"type": "string", "minLength": 1}),
        json!({"type": ["boolean", "null"]}),
        json!({"oneOf": [{"type": "string"}, {"maxLength": 0}]}),
        json!({"anyOf": [{"$ref": "#/$defs/text"}, {"type": "null"}]}),
        json!({"anyOf": [object(json!({"a": {"type": "null"}})), {"type": "null"}]}),
    ];
    let values = ["\"x\"", "\"\"", "null", "true", "1", r#"{"a":null,"b":1}"#];
    let (mut random, mut valid) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..60 {
        let width = [0, 3, 63, 64, 70][random.usize(..5)];
        let members: Value =
            (0..width).map(|n| (format!("m{n}"), random.choice(&shapes).unwrap().clone())).collect();
        let required = [0, 2, 62, 63, 69].into_iter().filter(|n| *n < width && random.bool());
        let required: Vec<_> = required.map(|n| format!("m{n}")).collect();
        let mut schema = json!({"type": "object", "properties": members, "required": required, "$defs": {"text": shapes[1]}});
        match random.u8(..4) {
            0 => schema["patternProperties"] = json!({"2$": {"type": "null"}}),
            1 => schema["propertyNames"] = json!({"maxLength": 2}),
            _ => {}
        }
        let contract = read::from_value(&schema).unwrap();
        let root = Shape::Ref(contract.root.clone().unwrap());
        let mut used = Matcher::new(&contract, Form::Published);
        while !used.index.wants_tables() {}
        for _ in 0..200 {
            let mut names = required.clone();
            names.extend((0..random.usize(..3)).map(|_| format!("m{}", random.usize(..width + 2))));
            if random.u8(..4) == 0 && !names.is_empty() {
                // One is missing, and another may be there twice.
                let [lost, copied] = [(); 2].map(|()| random.usize(..names.len()));
                names[lost] = names[copied].clone();
            }
            let members = names.iter().map(|name| format!("\"{name}\":{}", random.choice(values).unwrap()));
            let text = format!("{{{}}}", Vec::from_iter(members).join(","));
            let expected = remarks_of(&mut Matcher::new(&contract, Form::Published), &root, &text);
            assert_eq!(remarks_of(&mut used, &root, &text), expected, "{schema} {text}");
            let is_missing = |name: &&String| !names.contains(name);
            let told_missing = expected.1.iter().filter(|remark| remark.ends_with("found no such member"));
            assert_eq!(told_missing.count(), required.iter().filter(is_missing).count(), "{schema} {text}");
            valid += usize::from(expected.0);
        }
    }
    assert!((2_000..10_000).contains(&valid), "{valid}");
}
