//! Random schemas with unions and intersections of objects, and values that come close to them.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::random::Random;
use crate::schemas::reference;

const SCHEMAS: usize = 200;
const COMBINATIONS: usize = 120;
const VALUES: usize = 60;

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

/// The definitions of a random schema, and values for each by its name. Most values are near to valid.
pub fn definitions_and_values(seed: u64) -> (Value, Vec<(String, Value)>) {
    let (mut random, mut rng) = (Random::new(seed, false), Rng::with_seed(seed));
    let mut names: Vec<_> = (0..SCHEMAS).map(|_| random.define()).collect();
    names.extend(combinations(&mut random, &mut rng));
    let each = names.iter().flat_map(|name| [name; VALUES]);
    let values = each.map(|name| (name.clone(), blend(&mut random, &mut rng, name))).collect();
    (random.definitions.into(), values)
}
