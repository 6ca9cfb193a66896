//! Bindings of random schemas: whatever the `jsonschema` crate takes is decoded and written back.

use serde_json::{Value, json};
use wiredrift::contract::{Shape, TypeName};
use wiredrift_tests::random::Random;

use crate::loss::assert_nothing_lost;
use crate::project::Project;

const SCHEMAS: usize = 300;
const VALUES: usize = 60;

#[test]
fn valid_values_decode_and_lose_nothing() {
    let seed = std::env::var("WIREDRIFT_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut random = Random::new(seed, false);
    let names: Vec<_> = (0..SCHEMAS).map(|_| random.define()).collect();
    let reference = |name: &String| json!({"$ref": format!("#/definitions/{name}")});
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": Value::from_iter(names.iter().map(|name| (name, reference(name)))),
        "definitions": random.definitions,
    });
    let judge = jsonschema::validator_for(&schema).unwrap();
    let contract = wiredrift::read::from_value(&schema).unwrap();
    let path = |name| format!("random::{name}");
    let project = Project::new("random", &[("random", &contract)], &names.iter().map(path).collect());
    project.lint();

    let values =
        names.iter().flat_map(|name| [name; VALUES]).map(|name| (name, random.near(&reference(name), 6)));
    let values: Vec<_> = values.collect();
    let questions: Vec<_> = values.iter().map(|(name, value)| (path(name), value.to_string())).collect();
    let mut valid = 0;
    for ((name, value), answer) in values.iter().zip(project.ask(&questions)) {
        if judge.is_valid(&json!({ *name: value })) {
            let place = format!("seed {seed}, {name} = {}", schema["definitions"][name]);
            let echo = answer.unwrap_or_else(|error| panic!("{place}: {value} is refused: {error}"));
            assert_nothing_lost(&contract, &Shape::Ref(TypeName::root(*name)), value, &echo.json(), &place);
            valid += 1;
        }
    }
    assert!(valid > values.len() / 5, "{valid} valid values tell little");
}
