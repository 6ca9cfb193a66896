//! Models of random schemas, with Python's `jsonschema` package as the judge.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use wiredrift::internals::contract::{Contract, Shape, TypeName};
use wiredrift::internals::read;
use wiredrift_tests::combinations::definitions_and_values;
use wiredrift_tests::loss::assert_nothing_lost;
use wiredrift_tests::python;
use wiredrift_tests::random::Random;
use wiredrift_tests::schemas::reference;
use wiredrift_tests::seed;

use crate::project::{Echo, Project};

const JUDGE: &str = "
import json, jsonschema, pathlib
schema, values = json.loads(pathlib.Path('judged.json').read_bytes())
root = jsonschema.Draft7Validator(schema)
print(json.dumps([root.evolve(schema=schema['definitions'][name]).is_valid(value) for name, value in values]))
";

/// The package of some definitions, and for each value whether it is valid and what the package makes of it.
struct Trial {
    contract: Contract,
    project: Project,
    outcomes: Vec<(bool, Result<Echo, String>)>,
}

impl Trial {
    fn new(definitions: &Value, values: &[(String, Value)]) -> Self {
        let schema =
            json!({"$schema": "http://json-schema.org/draft-07/schema#", "definitions": definitions});
        let contract = read::from_value(&schema).unwrap();
        let project = Project::new([("models", &contract)]);
        std::fs::write(project.path().join("judged.json"), json!([schema, values]).to_string()).unwrap();
        let verdicts: Vec<bool> = serde_json::from_str(&python::run(project.path(), JUDGE)).unwrap();
        let valid = verdicts.iter().filter(|is_valid| **is_valid).count();
        assert!(
            (values.len() / 5..values.len() * 9 / 10).contains(&valid),
            "{valid} valid values tell little"
        );
        let questions = values.iter().map(|(name, value)| (format!("models.{name}"), value.to_string()));
        let outcomes = verdicts.into_iter().zip(project.ask(&Vec::from_iter(questions))).collect();
        Self { contract, project, outcomes }
    }
}

#[test]
fn valid_values_decode_and_lose_nothing() {
    let (definitions, values) = definitions_and_values(seed());
    let Trial { contract, project, outcomes } = Trial::new(&definitions, &values);
    for ((name, value), (_, answer)) in values.iter().zip(outcomes).filter(|(_, (is_valid, _))| *is_valid) {
        let place = format!("seed {}, {name}: {}", seed(), definitions[name]);
        let echo = answer.unwrap_or_else(|error| panic!("{place}: {value} is refused: {error}"));
        assert_nothing_lost(&contract, &Shape::Ref(TypeName::root(name)), value, &echo.json(), &place);
    }
    python::lint(project.path());
}

/// The driver compares `decode`, which leaves a union's only possible variant to msgspec, with `convert`.
#[test]
fn the_quick_way_through_an_untagged_union_agrees_with_the_full_one() {
    let class = |name: &str| {
        let properties =
            json!({name: {"type": "integer"}, "kind": {"enum": ["x", "y"]}, "next": reference("Outer")});
        json!({"type": "object", "properties": properties, "required": [name]})
    };
    let list = |name: &str| json!({"type": "array", "items": reference(name)});
    let definitions = json!({
        "A": class("a"),
        "B": class("b"),
        "Inner": {"anyOf": [reference("A"), list("A")]},
        "Outer": {"anyOf": [reference("Inner"), reference("B"), list("B"), {"type": "string"}]},
    });
    fn value(rng: &mut Rng, depth: u8) -> Value {
        if depth > 0 && rng.u8(..4) == 0 {
            return (0..rng.u8(..3)).map(|_| value(rng, depth - 1)).collect();
        }
        let next = if depth > 0 { value(rng, depth - 1) } else { json!("end") };
        let kind = json!(rng.choice(["x", "new"]));
        let members = [("a", json!(1)), ("b", json!(2)), ("kind", kind), ("next", next), ("new", json!(0))];
        members.into_iter().filter(|_| rng.u8(..5) < 2).collect()
    }
    let contract = read::from_value(&json!({"definitions": definitions})).unwrap();
    let mut rng = Rng::with_seed(seed());
    let questions =
        (0..3000).map(|n| (["models.Outer", "models.Inner"][n % 2], value(&mut rng, 3).to_string()));
    let project = Project::new([("models", &contract)]);
    let answers = project.ask(&Vec::from_iter(questions));
    let known = answers.iter().flatten().filter(|echo| !echo.has_unknown).count();
    assert!((300..2700).contains(&known), "{known} known values tell little");

    // As for LSP's `Location[] | LocationLink[]`: a new member is skipped in a list too.
    let lists = [r#"[{"a":1,"new":0}]"#, r#"[{"b":2,"new":0}]"#].map(|text| ("models.Outer", text));
    let shown = project.ask(&lists).into_iter().map(|answer| answer.unwrap().shown[..3].to_owned());
    assert_eq!(Vec::from_iter(shown), ["[A(", "[B("]);
}

/// A schema that has nothing to be lenient about, and no constraint that a type leaves unchecked.
fn checked_schema(rng: &mut Rng, depth: u8, earlier: &[String]) -> Value {
    let choice = rng.u8(if depth == 0 { 0..4 } else { 2..10 });
    let (scalar, earlier_one) = (rng.choice(["string", "integer", "number", "boolean"]), rng.choice(earlier));
    let required = Vec::from_iter(["a", "b", "type"].into_iter().filter(|_| rng.bool()));
    let mut inner = || checked_schema(rng, depth - 1, earlier);
    match (choice, earlier_one) {
        (0, _) => json!({"type": "integer", "format": "uint8", "minimum": 0, "maximum": 255}),
        (1, _) => json!({"type": [scalar, "null"]}),
        (2, Some(name)) => reference(name),
        (2 | 3, _) => json!({"type": scalar}),
        (4, _) => json!({"type": "array", "items": inner()}),
        (5, _) => {
            json!({"type": "array", "items": [inner(), inner()], "minItems": 1, "additionalItems": false})
        }
        (6, _) => json!({"anyOf": [{"type": scalar}, {"type": "array", "items": {"type": "string"}}]}),
        (7, _) => json!({"type": "object", "properties": {"a": inner()}, "additionalProperties": inner()}),
        _ => {
            json!({"type": "object", "properties": {"a": inner(), "b": inner(), "type": inner()}, "required": required})
        }
    }
}

#[test]
fn where_the_types_check_everything_exactly_the_valid_values_decode() {
    let (mut random, mut rng, mut names) = (Random::new(seed(), false), Rng::with_seed(seed()), Vec::new());
    for index in 0..100 {
        random.definitions.insert(format!("T{index}"), checked_schema(&mut rng, 2, &names));
        names.push(format!("T{index}"));
    }
    let each = names.iter().flat_map(|name| [name; 60]);
    let values: Vec<_> = each.map(|name| (name.clone(), random.near(&reference(name), 6))).collect();
    let definitions = Value::from(Map::clone(&random.definitions));
    for ((name, value), (is_valid, answer)) in values.iter().zip(Trial::new(&definitions, &values).outcomes) {
        assert_eq!(answer.is_ok(), is_valid, "seed {}, {value} as {}: {answer:?}", seed(), definitions[name]);
    }
}
