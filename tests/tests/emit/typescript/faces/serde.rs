//! Random values go through both the real Rust types and their generated parsers.

use std::collections::BTreeSet;

use fastrand::Rng;
use pretty_assertions::assert_eq;
use serde_json::{Map, Value, json};
use wiredrift::internals::contract::{Contract, Form, Shape};
use wiredrift::internals::read::rust::TrialResult;
use wiredrift::internals::values::Samples;
use wiredrift_tests::node;
use wiredrift_tests::shapes::{table, tried};

use crate::project::Project;

const VALUES_OF_EACH_FORM: usize = 24;

/// Parses each frozen value, and prints the result as JSON and as TypeScript.
const PARSE: &str = r#"
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as types from "./generated/index.js";
const text = (value) =>
  Array.isArray(value) ? `[${value.map(text)}]`
  : typeof value === "object" && value !== null ? `{${Object.entries(value).map(([k, v]) => `[${JSON.stringify(k)}]: ${text(v)}`)}}`
  : Number.isNaN(value) ? "NaN" : JSON.stringify(value);
const cases = JSON.parse(readFileSync("cases.json", "utf8"), (_, value) => Object.freeze(value));
console.log(JSON.stringify(cases.map(([name, value]) => {
  const parsed = types[`parse${name}`](value);
  assert.equal(Object.is(parsed, value), text(parsed) === text(value), `${name} copies ${text(value)}`);
  assert.deepEqual(types[`parse${name}`](value, { lenient: true }), parsed);
  return [parsed, text(parsed)];
})));
"#;

struct Values<'a> {
    rng: Rng,
    contract: &'a Contract,
    samples: Samples<'a>,
}

impl Values<'_> {
    /// A value that most often fits `shape`.
    fn near(&mut self, shape: &Shape, depth: u8) -> Value {
        match shape {
            Shape::Ref(_) => self.near(self.contract.resolve(shape), depth),
            Shape::Union(union) if depth < 6 => {
                let index = self.rng.usize(..union.variants.len());
                self.near(&union.variants[index].shape, depth)
            }
            Shape::Enum(choices) => choices[self.rng.usize(..choices.len())].value.clone(),
            Shape::Boolean => self.rng.bool().into(),
            Shape::Number(_) => self.rng.u8(1..9).into(),
            Shape::String(text) if text.patterns.is_empty() => self.rng.digit(10).to_string().into(),
            Shape::Array(array) if depth < 6 => {
                let most = array.max_items.unwrap_or(array.min_items + 2);
                (0..self.rng.u64(array.min_items..=most))
                    .map(|i| self.near(array.item(i as usize), depth + 1))
                    .collect()
            }
            Shape::Object(object) if depth < 6 => {
                let mut members = Map::new();
                for member in &object.members {
                    let is_alias = member.about.written_as.is_some();
                    if member.required || self.rng.u8(..5) < if is_alias { 1 } else { 2 } {
                        members.insert(member.name.clone(), self.near(&member.shape, depth + 1));
                    }
                }
                for entry in object.shapes_for("1").into_iter().filter(|shape| **shape != Shape::Never) {
                    members.insert("1".into(), self.near(entry, depth + 1));
                }
                members.into()
            }
            Shape::All(parts) if !matches!(parts[0], Shape::String(_) | Shape::Number(_)) => {
                let parts = parts.iter().filter(|part| !matches!(part, Shape::Not(_)));
                let mut whole = Map::new();
                for (name, value) in
                    parts.flat_map(|part| self.near(part, depth).as_object().cloned()).flatten()
                {
                    whole.entry(name).or_insert(value);
                }
                whole.into()
            }
            _ => self.samples.smallest(shape).unwrap_or_default(),
        }
    }

    fn of(&mut self, shape: &Shape) -> Vec<Value> {
        let contract = self.contract;
        let values = (0..200 * VALUES_OF_EACH_FORM).map(|_| self.near(shape, 0));
        values
            .filter(|value| contract.accepts(shape, Form::Published, value))
            .take(VALUES_OF_EACH_FORM)
            .collect()
    }
}

/// `value` as JavaScript has it, where `1.0` is `1`.
fn as_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(as_floats).collect(),
        Value::Object(members) => {
            members.iter().map(|(name, value)| (name.clone(), as_floats(value))).collect()
        }
        other => other.clone(),
    }
}

/// The types of a table whose parser gives something else than serde writes, and those of them for which serde does not
/// read the two alike. Whatever a parser gives must compile as its type, and as what may be sent.
fn differences(name: &str) -> [BTreeSet<String>; 2] {
    let tried = tried(name).unwrap();
    let mut cases = Vec::new();
    for (seed, form) in (0..).zip([Form::Read, Form::Written, Form::Published]) {
        let contract = tried.contract.in_form(form);
        let mut values =
            Values { rng: Rng::with_seed(seed), contract: &contract, samples: Samples::new(&contract) };
        for payload in &tried.payload_types {
            // `SerWith` writes what its schema refuses, and the others are never received.
            let Shape::Ref(own) = &payload.shape else { continue };
            if !["SerWith", "Query", "OnlyRead"].contains(&&*own.name) {
                let made = values.of(&payload.shape);
                assert!(!made.is_empty(), "no value of {own}");
                let identifier = own.name[..1].to_uppercase() + &own.name[1..];
                cases.extend(made.into_iter().map(|value| (identifier.clone(), value, payload.index, own)));
            }
        }
    }
    let project = Project::of(&tried.contract);
    project.compile(&[]);
    project.write(
        "cases.json",
        &Value::from_iter(cases.iter().map(|(name, value, ..)| json!([name, value]))).to_string(),
    );
    let parsed: Vec<(Value, String)> = serde_json::from_str(&node::run(project.path(), PARSE)).unwrap();

    let written = |index, value: &Value| match table(name).try_value(index, value, false).unwrap() {
        TrialResult::Written { written } => Some(as_floats(&serde_json::from_str(&written).unwrap())),
        _ => None,
    };
    let (faces, mut lines) = (tried.contract.faces(), BTreeSet::new());
    let [mut unlike, mut misread] = [BTreeSet::new(), BTreeSet::new()];
    for ((name, value, index, own), (parsed, text)) in cases.iter().zip(parsed) {
        lines.insert(format!("(({text}) satisfies t.{name});\n"));
        let input = if name == "Level" { "Input_" } else { "Input" };
        lines.extend(faces.of(own).map(|_| format!("((value: t.{name}): t.{name}{input} => value);\n")));
        if let Some(expected) = written(*index, value).filter(|expected| *expected != as_floats(&parsed)) {
            if unlike.insert(name.clone()) {
                println!("{name}: {value} is parsed as {parsed}, and written as {expected}");
            }
            misread.extend(written(*index, &parsed).filter(|again| *again != expected).map(|_| name.clone()));
        }
    }
    project.write(
        "use.ts",
        &format!("import type * as t from './generated/index.js';\n{}", String::from_iter(lines)),
    );
    project.compile(&["--noEmit"]);
    [unlike, misread]
}

#[test]
fn a_parser_gives_what_serde_writes_for_aliases_and_defaults() {
    let [unlike, misread] = differences("after");
    // Nothing is filled in for a flattened `Option` or a fresh default. serde loses the later variant of `Reply`, and
    // does not write a skipped value.
    assert_eq!(Vec::from_iter(unlike), ["FlatOption", "Fresh", "Reply", "Skipped"]);
    assert_eq!(Vec::from_iter(misread), ["Fresh"]);
}

#[test]
fn a_parser_gives_what_serde_writes_for_every_construct() {
    let [unlike, misread] = differences("plain");
    // A parser keeps the members that serde drops or resets, and the order of a set.
    let known = ["FlatOption", "FreshDefault", "Set", "SkipDe", "SkipIfDefault", "SkipSer", "Untagged"];
    assert_eq!(Vec::from_iter(unlike), known);
    assert_eq!(Vec::from_iter(misread), ["FreshDefault"]);
}
