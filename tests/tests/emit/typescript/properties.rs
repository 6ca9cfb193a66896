//! Guards and types of random schemas, against the `jsonschema` crate.

use serde_json::{Value, json};
use wiredrift_tests::random::Random;
use wiredrift_tests::schemas::reference;

use crate::project::{Project, Question, STRICTEST, contract};

const SCHEMAS: usize = 400;
const VALUES: usize = 30;

/// Random definitions, and values for each with the other validator's verdict.
fn sample(seed: u64, says_rest: bool) -> (Value, Vec<(Question, bool)>) {
    let mut random = Random::new(seed, says_rest);
    let names: Vec<_> = (0..SCHEMAS).map(|_| random.define()).collect();
    let members: Value = names.iter().map(|name| (name, reference(name))).collect();
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "properties": members,
        "definitions": random.definitions,
    });
    let judge = jsonschema::validator_for(&schema).unwrap();
    let mut judged = Vec::new();
    for name in names.iter().flat_map(|name| [name; VALUES]) {
        let value = random.near(&reference(name), 6);
        let is_valid = judge.is_valid(&json!({ name: value }));
        judged.push((Question::new("generated", name, value), is_valid));
    }
    let valid = judged.iter().filter(|(_, is_valid)| *is_valid).count();
    assert!((judged.len() / 5..judged.len() * 4 / 5).contains(&valid), "{valid} valid values tell little");
    (schema, judged)
}

#[test]
fn guards_agree_with_another_validator() {
    for seed in 0..2 {
        let (schema, judged) = sample(seed, false);
        let project = Project::of(&contract(&schema));
        project.compile(STRICTEST);
        project.lint();
        let (questions, verdicts): (Vec<_>, Vec<_>) = judged.into_iter().unzip();
        for ((question, answer), is_valid) in questions.iter().zip(project.ask(&questions)).zip(verdicts) {
            let (definition, value) = (&schema["definitions"][&question.name], &question.value);
            assert_eq!(answer.fits, is_valid, "seed {seed}: {value} against {definition}");
        }
    }
}

#[test]
fn types_take_every_valid_value_as_a_literal() {
    let (schema, judged) = sample(2, true);
    let project = Project::of(&contract(&schema));
    // A catch-all's tag must be ASCII, and the compiler widens a literal that stands under `toString`.
    let is_plain = |text: String| text.is_ascii() && !text.contains("toString");
    let valid =
        judged.iter().filter(|(asked, is_valid)| *is_valid && is_plain(asked.value.to_string())).enumerate();
    let declared = valid.map(|(index, (Question { name, value, .. }, _))| {
        format!("export const value{index}: types.{name} = {value};\n")
    });
    let declared: String = declared.collect();
    project.write("uses.ts", &format!("import type * as types from './generated/index.js';\n{declared}"));
    project.compile(&["--noEmit"]);
}
