use serde_json::{Value, json};
use wiredrift::internals::contract::Shape;
use wiredrift::internals::read;
use wiredrift::internals::values::Samples;
use wiredrift_tests::random::Random;

fn covering(schema: &Value) -> Vec<Value> {
    let contract = read::from_value(schema).unwrap();
    Samples::new(&contract).covering(&Shape::Ref(contract.root.clone().unwrap()))
}

#[test]
fn samples_hold_each_optional_member_variant_and_entry() {
    let schema = json!({"type": "object", "required": ["mode"], "properties": {
        "mode": {"enum": ["a", "b"]},
        "ids": {"type": ["array", "null"], "items": {"type": "boolean"}},
        "env": {"type": "object", "additionalProperties": {"const": 1}},
    }});
    let expected = json!([
        {"mode": "a"}, {"mode": "b"},
        {"mode": "a", "ids": []}, {"mode": "a", "ids": [false]}, {"mode": "a", "ids": [true]}, {"mode": "a", "ids": null},
        {"mode": "a", "env": {}}, {"mode": "a", "env": {"x": 1}},
    ]);
    pretty_assertions::assert_eq!(Value::from(covering(&schema)), expected);
}

#[test]
fn every_sample_of_a_random_schema_is_valid() {
    let mut count = 0;
    for seed in 0..300 {
        let mut random = Random::new(seed, false);
        let root = json!([{"$ref": format!("#/definitions/{}", [random.define(), random.define()][1])}]);
        let schema = json!({"allOf": root, "definitions": random.definitions});
        let judge = jsonschema::draft7::new(&schema).unwrap();
        for sample in covering(&schema) {
            assert!(judge.is_valid(&sample), "seed {seed}: {sample}\n{schema}");
            count += 1;
        }
    }
    assert!(count > 600);
}
