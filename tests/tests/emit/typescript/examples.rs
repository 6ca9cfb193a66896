//! `examples.ts`: its values, its overrides and its cost.

use std::collections::BTreeMap;

use pretty_assertions::assert_eq;
use serde_json::{Value, json};
use wiredrift::internals::contract::Contract;
use wiredrift::internals::values::examples::Examples;
use wiredrift_tests::random::Random;
use wiredrift_tests::schemas::reference;
use wiredrift_tests::{node, shapes};

use crate::project::{Project, STRICTEST, contract, notes};

/// Prints the value of every example under `generated/`, once its guard has accepted it.
const CALL_ALL: &str = r#"
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
const values = [];
for (const path of readdirSync("generated", { recursive: true })) {
  if (!/(^|\/)examples\.js$/.test(path) || path.startsWith("runtime/")) continue;
  const types = await import(`./generated/${path.replace("examples.js", "index.js")}`);
  for (const [name, example] of Object.entries(await import(`./generated/${path}`))) {
    assert.ok(types[name.replace("example", "is")](example()), name);
    assert.deepEqual(example(example()), example(), name);
    values.push(example());
  }
}
console.log(JSON.stringify(values));
"#;

/// Asserts that the compiled examples are the values that the mock answers with.
fn assert_same_as_decided(project: &Project, contract: &Contract) {
    let counted = |values: Vec<Value>| {
        let mut counts = BTreeMap::<_, usize>::new();
        for mut value in values {
            value.sort_all_objects();
            // JavaScript prints 1.0 as 1.
            *counts.entry(value.to_string().replace(".0", "")).or_default() += 1;
        }
        counts
    };
    let contract = contract.for_code();
    let examples = Examples::of(&contract);
    let decided = contract.types.keys().filter_map(|name| Some(examples.of_type(name)?.to_value()));
    let printed = serde_json::from_str(&node::run(project.path(), CALL_ALL)).unwrap();
    assert_eq!(counted(printed), counted(decided.collect()));
}

#[test]
fn overrides_are_typed_completed_and_checked() {
    let project = Project::of(&notes());
    project
        .generate("shapes", &contract(&serde_json::from_str(include_str!("fixtures/drawing.json")).unwrap()))
        .unwrap();
    project.generate("from-rust", &shapes::contract("after")).unwrap();
    project.write("overrides.ts", include_str!("fixtures/overrides.ts"));
    project.compile(STRICTEST);
    let script =
        "import assert from 'node:assert/strict'; import { run } from './overrides.js'; run(assert);";
    node::run(project.path(), script);
}

#[test]
fn random_schemas_give_the_decided_examples_and_take_any_valid_override() {
    let mut random = Random::new(7, false);
    let names = Vec::from_iter((0..300).map(|_| random.define()));
    let members: Value = names.iter().map(|name| (name, reference(name))).collect();
    let schema = json!({"type": "object", "properties": members, "definitions": random.definitions});
    let contract = contract(&schema);
    let project = Project::of(&contract);
    project.compile(STRICTEST);
    assert_same_as_decided(&project, &contract);

    let cases = names.iter().flat_map(|name| [name; 10]).map(|name| (name, random.near(&reference(name), 6)));
    project.write("cases.json", &json!(Vec::from_iter(cases)).to_string());
    let script = r#"
        import assert from "node:assert/strict";
        import { readFileSync } from "node:fs";
        import * as examples from "./generated/examples.js";
        import * as types from "./generated/index.js";
        const has = (value, given) => given !== null && typeof given === "object"
          ? Object.keys(given).every((key) => has(value[key], given[key]))
          : value === given;
        const made = {};
        for (const [name, given] of JSON.parse(readFileSync("cases.json", "utf8"))) {
          try {
            const value = examples[`example${name}`]?.(given);
            if (value === undefined) continue;
            assert.ok(has(value, given), JSON.stringify([name, given, value]));
            (made[name] ??= []).push(value);
          } catch (error) {
            if (error.name !== "MismatchError" || types[`is${name}`](given)) throw error;
          }
        }
        console.log(JSON.stringify(made));"#;
    let made: BTreeMap<String, Vec<Value>> =
        serde_json::from_str(&node::run(project.path(), script)).unwrap();
    let judge = jsonschema::draft7::new(&schema).unwrap();
    let values =
        made.iter().flat_map(|(name, values)| values.iter().map(move |value| json!({ name: value })));
    assert!(values.inspect(|value| assert!(judge.is_valid(value), "{value}")).count() > 1000);
}

#[test]
fn a_bundle_holds_only_the_examples_that_it_imports() {
    let project = Project::of(&notes());
    let bundle = |main: &str| {
        project.write("main.ts", main);
        let output =
            node::tool("esbuild").args(["main.ts", "--bundle"]).current_dir(project.path()).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };
    let without = bundle(r#"export * from "./generated/index.js"; export * from "./generated/client.js";"#);
    assert!(!without.contains("example"), "{without}");

    let one = bundle(r#"export { exampleBlock } from "./generated/v2/examples.js";"#);
    assert!(one.contains("Hello, world."), "{one}");
    for unused in ["Note", "Widget", "Failure"] {
        assert!(
            !one.contains(&format!("example{unused}")) && !one.contains(&format!("is{unused}")),
            "{unused}: {one}"
        );
    }
}

#[test]
fn a_type_called_examples_keeps_its_name() {
    let contract = contract(&json!({"title": "Examples", "type": "string"}));
    let project = Project::of(&contract);
    project.compile(STRICTEST);
    assert_same_as_decided(&project, &contract);
}

#[cfg(feature = "corpus")]
mod corpus {
    use wiredrift_tests::{corpus_sources, read_corpus};

    use super::*;

    /// Another test has `tsc` check these files.
    #[test]
    fn every_example_of_every_source_passes_its_guard() {
        for path in corpus_sources() {
            println!("{}", path.display());
            let contract = read_corpus(&path).unwrap();
            let project = Project::of(&contract);
            project.compile(&["--noCheck"]);
            assert_same_as_decided(&project, &contract);
        }
    }
}
