//! Shapes that get a faster guard than the usual one, against the `jsonschema` crate.

use fastrand::Rng;
use serde_json::{Value, json};
use wiredrift_tests::node;

use crate::project::{Project, Question, STRICTEST, contract};

const ROUNDS: usize = 2000;

/// Many tags of one length, which differ in any position, and not only in ASCII.
fn tags() -> Vec<String> {
    let parts = ["ab", "ba", "éa", "😀"];
    (0..64).map(|n| [parts[n % 4], parts[n / 4 % 4], parts[n / 16]].concat()).collect()
}

fn optional_members() -> Value {
    json!({
        "text": {"type": "string"},
        "flag": {"type": "boolean"},
        "run": {"enum": [2, 0, 1, -1]},
        "gap": {"enum": [0, 1, 3]},
        "mixed": {"enum": [0, 1, 2, "a", null]},
        "wide": {"type": "integer", "format": "uint64", "minimum": 0},
        "list": {"type": "array", "items": {"type": "string"}},
        "child": {"$ref": "#/definitions/Sparse"},
        "never": false,
        "nullable": {"type": ["string", "null"]},
        "toString": {"type": "string"},
    })
}

fn schema() -> Value {
    let variant = |(index, tag): (usize, &String)| {
        let properties = json!({"kind": {"const": tag}, "index": {"const": index % 3}});
        json!({"type": "object", "required": ["kind", "index"], "properties": properties})
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": {"Sparse": {"$ref": "#/definitions/Sparse"}, "Tagged": {"$ref": "#/definitions/Tagged"}},
        "definitions": {
            "Sparse": {"type": "object", "properties": optional_members()},
            "Tagged": {
                "type": "object",
                "properties": {"common": {"type": "integer"}},
                "oneOf": tags().iter().skip(8).enumerate().map(variant).collect::<Value>(),
            },
        },
    })
}

fn any_value(random: &mut Rng) -> Value {
    let values = json!([-2, -1, 0, 1, 1.5, 2, 3, "a", "1", true, null, [], ["a"], [1], {}, {"run": 3}]);
    values[random.usize(..16)].clone()
}

#[test]
fn guards_agree_with_another_validator() {
    let (schema, tags, mut random) = (schema(), tags(), Rng::with_seed(0));
    let members = optional_members();
    let names = Vec::from_iter(members.as_object().unwrap().keys().map(String::as_str).chain(["other"]));
    let mut questions = Vec::new();
    for _ in 0..ROUNDS {
        let mut member = || (names[random.usize(..names.len())], any_value(&mut random));
        questions.push(Question::new("generated", "Sparse", Value::from_iter([member(), member()])));
        let common = if random.bool() { json!(1) } else { any_value(&mut random) };
        let tagged = json!({"kind": random.choice(&tags), "index": random.u8(..3), "common": common});
        questions.push(Question::new("generated", "Tagged", tagged));
    }
    let project = Project::of(&contract(&schema));
    project.compile(STRICTEST);
    project.lint();
    let source = |name| std::fs::read_to_string(project.path().join(format!("generated/{name}.ts"))).unwrap();
    assert!(source("Sparse").contains("for (const name in") && source("Tagged").contains("charCodeAt"));

    let judge = jsonschema::validator_for(&schema).unwrap();
    let mut valid = 0;
    for (Question { name, value, .. }, answer) in questions.iter().zip(project.ask(&questions)) {
        assert_eq!(answer.fits, judge.is_valid(&json!({name: value})), "{value} against {name}");
        valid += usize::from(answer.fits);
    }
    assert!(valid > ROUNDS / 5, "{valid} valid values tell little");

    let not_from_json = r#"
        import { isSparse } from "./generated/index.js";
        const withGetter = (text) => new (class { get text() { return text; } })();
        const values = [withGetter(""), withGetter(1), { text: undefined }, Object.create({ text: 1 })];
        console.log(values.map(isSparse).join());
    "#;
    assert_eq!(node::run(project.path(), not_from_json).trim(), "true,false,true,false");
}
