//! Schemas that are built to be hard.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use wiredrift::{Level, Version};

use crate::{compare, outline};

/// Twelve pigeons do not fit in eleven holes, and no short proof of that exists.
#[test]
fn a_schema_built_to_explode_is_unknown() {
    const HOLES: usize = 11;
    let sits = |pigeon, hole| format!("p{pigeon}h{hole}");
    let mut clauses = Vec::new();
    for pigeon in 0..=HOLES {
        clauses.push(json!({"anyOf": Value::from_iter((0..HOLES).map(|hole| json!({"required": [sits(pigeon, hole)]})))}));
        for (other, hole) in (0..pigeon).flat_map(|other| (0..HOLES).map(move |hole| (other, hole))) {
            clauses.push(json!({"not": {"required": [sits(pigeon, hole), sits(other, hole)]}}));
        }
    }
    let findings = compare(&json!({"type": "object", "allOf": clauses}), &json!(false));
    assert_eq!(outline(&findings), ["undecided Root old"]);
}

#[test]
fn unions_that_double_at_each_level_end() {
    let version = |leaf: &str, keyword: &str| {
        let mut definitions = Map::from_iter([("T0".to_owned(), json!({"type": leaf}))]);
        for level in 1..60 {
            let inner = json!({"$ref": format!("#/$defs/T{}", level - 1)});
            definitions
                .insert(format!("T{level}"), json!({keyword: [{"allOf": [inner, {"minimum": 0}]}, inner]}));
        }
        json!({"$ref": "#/$defs/T59", "$defs": definitions})
    };
    for keyword in ["anyOf", "oneOf", "allOf"] {
        let findings = compare(&version("integer", keyword), &version("number", keyword));
        assert!(findings.iter().any(|finding| finding.level <= Level::Unknown), "{keyword}");
    }
}

#[test]
fn a_pattern_that_backtracks_for_ever_is_decided() {
    let long = |pattern| json!({"type": "string", "minLength": 60, "pattern": pattern});
    assert_eq!(outline(&compare(&long("^a+b$"), &long("^(a+)+$"))).len(), 2);
}

#[test]
fn a_change_at_the_end_of_a_long_chain_is_found_or_unknown() {
    let version = |length: usize, leaf: &str| {
        let link = |at: usize| json!({"type": "object", "properties": {"next": {"$ref": format!("#/$defs/T{}", at + 1)}}});
        let links = (0..length).map(|at| (format!("T{at}"), link(at)));
        json!({"$ref": "#/$defs/T0", "$defs": Map::from_iter(links.chain([(format!("T{length}"), json!({"type": leaf}))]))})
    };
    assert_eq!(
        outline(&compare(&version(500, "integer"), &version(500, "number"))),
        ["type-changed T500 new"]
    );
    let findings = compare(&version(5000, "integer"), &version(5000, "number"));
    assert!(!findings.is_empty() && findings.iter().all(|finding| finding.level == Level::Unknown));
}

#[test]
fn a_union_of_thousands_of_variants_is_decided() {
    let version = |count: usize| {
        let variant =
            |n| json!({"type": "object", "properties": {"t": {"const": format!("v{n}")}}, "required": ["t"]});
        let mut variants: Vec<_> = (0..count).map(variant).collect();
        Rng::with_seed(count as u64).shuffle(&mut variants);
        json!({"oneOf": variants})
    };
    assert_eq!(outline(&compare(&version(3000), &version(3001))), ["variant-added Root new"]);
}

#[test]
fn a_thousand_externally_tagged_variants_are_decided() {
    let version = |count: usize, first: &str| {
        let variant = |n: usize| {
            let (key, kind) = (format!("v{n}"), if n == 0 { first } else { "integer" });
            json!({"type": "object", "properties": {&key: {"type": kind}}, "required": [key], "additionalProperties": false})
        };
        json!({"oneOf": Value::from_iter((0..count).map(variant).chain([json!({"enum": ["a", "b"]})]))})
    };
    let findings = compare(&version(1000, "number"), &version(1001, "integer"));
    assert_eq!(outline(&findings), ["variant-added Root new", "type-changed Root/v0 old"]);
}

/// An intersection of named structs, each with one required member.
fn parts(count: usize, kind: impl Fn(usize) -> &'static str) -> Value {
    let part = |n| json!({"type": "object", "properties": {format!("m{n}"): {"type": kind(n)}}, "required": [format!("m{n}")]});
    let references = (0..count).map(|n| json!({"$ref": format!("#/$defs/T{n}")}));
    json!({"allOf": Value::from_iter(references), "$defs": Map::from_iter((0..count).map(|n| (format!("T{n}"), part(n))))})
}

#[test]
fn an_intersection_of_thousands_of_parts_is_decided() {
    let new = parts(5000, |n| if n == 7 { "number" } else { "integer" });
    assert_eq!(outline(&compare(&parts(5000, |_| "integer"), &new)), ["type-changed Root/m7 new"]);
}

#[test]
fn changes_that_the_budget_cannot_name_are_not_left_out_in_silence() {
    let findings = compare(&parts(2000, |_| "integer"), &parts(2000, |_| "number"));
    let of_level =
        |level| findings.iter().filter(|f| f.level == level && f.writer == Some(Version::New)).count();
    assert!((1..2000).contains(&of_level(Level::Break)) && of_level(Level::Unknown) == 1);
}
