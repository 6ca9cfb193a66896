//! Random schemas and random changes to them, with the `jsonschema` crate as the judge.

use fastrand::Rng;
use serde_json::{Value, json};
use wiredrift::{Level, Version};
use wiredrift_tests::random::Random;

use crate::compare;

fn rounds() -> u64 {
    std::env::var("WIREDRIFT_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap())
}

fn document(definitions: &Value) -> Value {
    let root = json!([{"$ref": "#/definitions/T2"}]);
    json!({"$schema": "http://json-schema.org/draft-07/schema#", "allOf": root, "definitions": definitions})
}

fn three_types(seed: u64, says_rest: bool) -> (Random, Value) {
    let mut random = Random::new(seed, says_rest);
    (0..3).for_each(|_| drop(random.define()));
    let definitions = random.definitions.clone().into();
    (random, definitions)
}

/// Drops or changes one keyword, somewhere in `schema`.
fn mutate(rng: &mut Rng, schema: &mut Value, other: &Value) {
    let Some(keywords) = schema.as_object_mut().filter(|keywords| !keywords.is_empty()) else {
        return *schema = other.clone();
    };
    let keyword = rng.choice(keywords.keys()).unwrap().clone();
    match (keyword.as_str(), &mut keywords[&keyword]) {
        ("required" | "enum" | "anyOf" | "oneOf" | "allOf", Value::Array(items))
            if items.len() > 1 && rng.bool() =>
        {
            items.remove(rng.usize(..items.len()));
        }
        ("anyOf" | "oneOf" | "allOf" | "items", Value::Array(items)) => {
            let index = rng.usize(..items.len());
            mutate(rng, &mut items[index], other);
        }
        ("properties" | "patternProperties", Value::Object(members)) if !members.is_empty() => {
            let index = rng.usize(..members.len());
            mutate(rng, members.values_mut().nth(index).unwrap(), other);
        }
        ("items" | "additionalItems" | "additionalProperties" | "not", inner) => mutate(rng, inner, other),
        (_, Value::Number(n)) if rng.bool() => keywords[&keyword] = (n.as_f64().unwrap() + 1.0).into(),
        ("type" | "$ref" | "properties", _) => *schema = other.clone(),
        _ => drop(keywords.remove(&keyword)),
    }
}

#[test]
fn every_example_is_real_and_no_value_breaks_a_change_called_safe() {
    let (mut safe, mut broken, mut undecided, mut tried) = (0, 0, 0, 0);
    for seed in 0..rounds() {
        // Only where every member counts as declared does "safe" mean that the reader takes every valid value.
        let says_rest = seed % 4 != 0;
        let (mut random, old) = three_types(seed, says_rest);
        let (mut rng, mut new) = (Rng::with_seed(seed), old.clone());
        let other = three_types(!seed, says_rest).1["T0"]
            .to_string()
            .replace(r##"{"$ref":"#/definitions/T0"}"##, "true");
        for _ in 0..rng.u8(1..4) {
            let name = *rng.choice(&["T0", "T1", "T2", "T2"]).unwrap();
            mutate(&mut rng, &mut new[name], &serde_json::from_str(&other).unwrap());
        }
        let (old, new) = (document(&old), document(&new));
        let findings = compare(&old, &new);
        let [is_old, is_new] = [&old, &new].map(|schema| jsonschema::validator_for(schema).unwrap());
        let values: Vec<_> =
            (0..60).flat_map(|_| [&old, &new]).map(|s| random.near(&s["definitions"]["T2"], 5)).collect();

        for (writer, writes, reads) in [(Version::Old, &is_old, &is_new), (Version::New, &is_new, &is_old)] {
            let context = format!("seed {seed}, {writer} writes\nold {old}\nnew {new}");
            let of_level =
                |level| findings.iter().filter(move |f| f.level == level && f.writer == Some(writer));
            for finding in of_level(Level::Break) {
                let example = finding.example.as_ref().unwrap();
                assert!(writes.is_valid(example) && !reads.is_valid(example), "{example}\n{context}");
            }
            if of_level(Level::Break).count() > 0 {
                broken += 1;
            } else if let Some(finding) = of_level(Level::Unknown).next() {
                println!("{}\n{context}", finding.message);
                undecided += 1;
            } else if says_rest {
                safe += 1;
                for value in values.iter().filter(|value| writes.is_valid(value)) {
                    assert!(reads.is_valid(value), "called safe, but {value} breaks\n{context}");
                    tried += 1;
                }
            }
        }
    }
    println!("{safe} safe, {broken} broken, {undecided} undecided, {tried} values");
    assert!(safe > rounds() / 4 && broken > rounds() / 4 && tried > safe * 10);
    assert!(undecided * 100 <= rounds());
}

#[test]
fn a_schema_is_the_same_as_itself_under_other_names() {
    for seed in 0..rounds() {
        let old = document(&three_types(seed, seed % 2 == 0).1);
        assert_eq!(compare(&old, &old), []);

        let renamed = old.to_string().replace("\"T", "\"U").replace("/T", "/U");
        let findings = compare(&old, &serde_json::from_str(&renamed).unwrap());
        assert!(
            findings.iter().all(|finding| finding.level == Level::Source),
            "seed {seed}: {old}\n{findings:#?}"
        );
    }
}

#[test]
fn a_schema_is_the_same_as_its_bundle_and_its_contract_file() {
    use wiredrift::internals::emit::schema;
    for seed in 0..rounds() {
        let source = document(&three_types(seed, seed % 2 == 0).1);
        let contract = wiredrift::internals::read::from_value(&source).unwrap();
        for text in [&schema::files(&contract).unwrap()[schema::BUNDLE], &schema::contract_file(&contract)] {
            assert_eq!(compare(&source, &serde_json::from_str(text).unwrap()), [], "seed {seed}: {source}");
        }
    }
}
