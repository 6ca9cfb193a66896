//! Bindings of random schemas: whatever the `jsonschema` crate takes is decoded and written back.

use fastrand::Rng;
use serde_json::{Value, json};
use wiredrift::internals::contract::{Shape, TypeName};
use wiredrift_tests::random::Random;

use crate::loss::assert_nothing_lost;
use crate::project::Project;

const ROOT: &str = "random::Root";
const SCHEMAS: usize = 200;
const COMBINATIONS: usize = 120;
const VALUES: usize = 60;

fn reference(name: &String) -> Value {
    json!({"$ref": format!("#/definitions/{name}")})
}

/// Defines unions and intersections of objects, where there is most to lose, and gives their names.
fn combinations(random: &mut Random, rng: &mut Rng) -> Vec<String> {
    let mut objects = Vec::from_iter(random.definitions.keys().cloned());
    objects.retain(|name| random.definitions[name].to_string().contains("properties"));
    objects.retain(|name| random.definitions[name]["type"] != "array");
    let define = |index: usize| {
        let mut part = |_| {
            let (named, member) = (&objects[rng.usize(..objects.len())], ["a", "b", "ab"][rng.usize(..3)]);
            let only =
                |schema| json!({"type": "object", "required": [member], "properties": { member: schema }});
            match rng.u8(..8) {
                0 => only(reference(named)),
                1 => only(json!({"type": "string"})),
                2 => json!({"enum": [member]}),
                3 | 4 => random.definitions[named].clone(),
                _ => reference(named),
            }
        };
        let parts = Value::from_iter((0..2 + index % 2).map(&mut part));
        let (name, keyword) = (format!("C{index}"), ["anyOf", "anyOf", "oneOf", "anyOf", "allOf"][index % 5]);
        random.definitions.insert(name.clone(), json!({ keyword: parts }));
        objects.extend(index.is_multiple_of(4).then(|| name.clone()));
        name
    };
    (0..COMBINATIONS).map(define).collect()
}

/// A value near a definition. An object often has the members of two such values, to fit two variants.
fn blend(random: &mut Random, rng: &mut Rng, name: &String) -> Value {
    let [mut value, second] = [(); 2].map(|()| random.near(&reference(name), 6));
    if let (Value::Object(members), Value::Object(more)) = (&mut value, second)
        && rng.bool()
    {
        members.extend(more);
    }
    value
}

#[test]
fn valid_values_decode_and_lose_nothing() {
    let seed = std::env::var("WIREDRIFT_SEED").map_or(0, |seed| seed.parse().unwrap());
    let (mut random, mut rng) = (Random::new(seed, false), Rng::with_seed(seed));
    let mut names: Vec<_> = (0..SCHEMAS).map(|_| random.define()).collect();
    names.extend(combinations(&mut random, &mut rng));
    let definitions = &Value::from(random.definitions.clone());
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

    let each = names.iter().flat_map(|name| [name; VALUES]);
    let values: Vec<_> =
        each.map(|name| (name, json!({ name: blend(&mut random, &mut rng, name) }))).collect();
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
