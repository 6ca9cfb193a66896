//! Random schemas and values, against the `jsonschema` crate.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};
use wiredrift_tests::random::Random;
use wiredrift_tests::schemas::reference;

#[test]
fn errors_are_on_the_lines_that_another_validator_refuses() {
    let mut random = Random::new(6, false);
    let names: Vec<_> = (0..600).map(|_| random.define()).collect();
    let members: Value = names.iter().map(|name| (name, reference(name))).collect();
    let draft = "http://json-schema.org/draft-07/schema#";
    let schema = json!({"$schema": draft, "properties": members, "definitions": random.definitions});
    let each = names.iter().flat_map(|name| [name; 20]);
    let messages: Vec<_> = each.map(|name| json!({name: random.near(&reference(name), 6)})).collect();

    let folder = tempfile::tempdir().unwrap();
    let (source, recording) = (folder.path().join("schema.json"), folder.path().join("log.jsonl"));
    let lines = messages.iter().map(|message| format!("{}\n", json!({"from": "client", "message": message})));
    fs::write(&source, schema.to_string()).unwrap();
    fs::write(&recording, lines.collect::<String>()).unwrap();

    let mut refused = BTreeSet::new();
    for finding in crate::findings(&source, &[recording]) {
        let (index, path) =
            (finding["line"].as_u64().unwrap() as usize - 1, finding["path"].as_str().unwrap());
        let is_absent = finding["message"].as_str().unwrap().ends_with("no such member");
        assert_eq!(messages[index].pointer(path).is_none(), is_absent, "{finding} in {}", messages[index]);
        refused.extend((finding["level"] == "error").then_some(index));
    }
    assert!((messages.len() / 5..messages.len() * 4 / 5).contains(&refused.len()));
    let judge = jsonschema::validator_for(&schema).unwrap();
    for (index, message) in messages.iter().enumerate() {
        assert_eq!(refused.contains(&index), !judge.is_valid(message), "{message}");
    }
}
