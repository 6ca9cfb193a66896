//! Bindings of random schemas: whatever the `jsonschema` crate takes is decoded and written back.

use serde_json::{Value, json};
use wiredrift::internals::contract::{Shape, TypeName};
use wiredrift_tests::combinations::definitions_and_values;
use wiredrift_tests::loss::assert_nothing_lost;
use wiredrift_tests::schemas::reference;

use crate::project::Project;

const ROOT: &str = "random::Root";

#[test]
fn valid_values_decode_and_lose_nothing() {
    let seed = wiredrift_tests::seed();
    let (definitions, values) = &definitions_and_values(seed);
    let names = Vec::from_iter(definitions.as_object().unwrap().keys().cloned());
    let draft = "http://json-schema.org/draft-07/schema#";
    let members = Value::from_iter(names.iter().map(|name| (name, reference(name))));
    let judge = json!({"$schema": draft, "properties": members, "definitions": definitions});
    let judge = jsonschema::validator_for(&judge).unwrap();

    // Each stands as the one member of a variant, since an alias alone would be read by serde itself.
    let variant = |name: &String| json!({"type": "object", "required": [name], "properties": { name: reference(name) }});
    let variants = Value::from_iter(names.iter().map(variant));
    let schema = json!({"$schema": draft, "title": "Root", "anyOf": variants, "definitions": definitions});
    let contract = wiredrift::internals::read::from_value(&schema).unwrap();
    let project = Project::new("random", &[("random", &contract)], &[ROOT.to_owned()].into());
    project.lint();

    let values: Vec<_> = values.iter().map(|(name, value)| (name, json!({ name: value }))).collect();
    let questions: Vec<_> = values.iter().map(|(_, value)| (ROOT, value.to_string())).collect();
    let mut valid = 0;
    for ((name, value), answer) in values.iter().zip(project.ask(&questions)) {
        if judge.is_valid(value) {
            let (shape, place) =
                (Shape::Ref(TypeName::root(*name)), format!("seed {seed}, {}", definitions[name]));
            let echo = answer.unwrap_or_else(|error| panic!("{place}: {value} is refused: {error}"));
            assert_nothing_lost(&contract, &shape, &value[name], &echo.json()[name], &place);
            valid += 1;
        }
    }
    assert!(valid > values.len() / 5, "{valid} valid values tell little");
}
