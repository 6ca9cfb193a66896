//! Types whose members serde puts into another object: by `flatten`, or beside an internal tag.
//!
//! schemars writes these as an intersection. That is right for plain structs and enums of them, and is kept.
//! It is wrong where a part has `additionalProperties`, which must not apply to the other parts' members, and where a
//! part is a unit variant, which becomes `{"Name": null}`. In those cases each alternative is spelt out.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{
    FormSchemas, SchemaObject, add, edit_all, has_type, list, listed_names, pointer, properties, text,
};
use crate::contract::Form;
use crate::{Error, Result};

/// The keywords that describe an object's own members.
const STRUCTURE: [&str; 5] = ["type", "properties", "patternProperties", "required", "additionalProperties"];

/// The keywords that bring in other schemas or values.
const PARTS: [&str; 6] = ["$ref", "anyOf", "allOf", "enum", "const", "unevaluatedProperties"];

/// The keywords that remain of a number, string or list after schemars has added a tag to it.
const NON_OBJECT_KEYWORDS: [&str; 7] =
    ["format", "items", "prefixItems", "minimum", "minLength", "maxItems", "pattern"];

const MOST_ALTERNATIVES: usize = 4096;

pub fn correct(schemas: &mut FormSchemas, form: Form) -> Result<()> {
    let by_reference =
        schemas.definitions.iter().map(|(name, schema)| (pointer("definitions", name), schema.clone()));
    let parts = Parts { definitions: by_reference.collect(), form };
    let named = schemas.definitions.iter_mut().map(|(name, schema)| (Some(name), schema));
    for (name, schema) in named.chain(schemas.payloads.iter_mut().map(|schema| (None, schema))) {
        let mut outcome = Ok(());
        edit_all(schema, &mut |node| {
            if outcome.is_ok() && has_type(node, "object") {
                outcome = parts.correct(node);
            }
        });
        outcome.map_err(|error| {
            name.into_iter().fold(error, |error, name| error.at(format!("type `{name}`")))
        })?;
    }
    Ok(())
}

struct Parts {
    /// By reference.
    definitions: HashMap<String, Value>,
    form: Form,
}

impl Parts {
    fn correct(&self, node: &mut SchemaObject) -> Result<()> {
        if tag_value(node).is_some() {
            if self.form == Form::Written && list(node, "anyOf").contains(&json!({ "type": "null" })) {
                return Err(cannot_write(node));
            }
            // A trial tells whether serde skips such content or fails on it.
            node.retain(|keyword, _| !NON_OBJECT_KEYWORDS.contains(&keyword.as_str()));
        }
        // An absent `Option` adds no members. schemars says so with a variant that takes anything.
        for variant in node.get_mut("anyOf").and_then(Value::as_array_mut).into_iter().flatten() {
            if *variant == json!({}) {
                *variant = json!({ "type": "object" });
            }
        }
        if let Some(rest) = node.shift_remove("unevaluatedProperties") {
            node.entry("additionalProperties").or_insert(rest);
        }
        let has_parts = PARTS.iter().any(|keyword| node.contains_key(*keyword));
        if !has_parts || self.is_plain(node, &mut Vec::new()) {
            return Ok(());
        }
        let mut alternatives = self.alternatives(node, &mut Vec::new())?;
        if alternatives.is_empty() && self.form == Form::Written {
            return Err(cannot_write(node));
        }
        let is_nullable = has_type(node, "null");
        node.retain(|keyword, _| {
            !STRUCTURE.contains(&keyword.as_str()) && !PARTS.contains(&keyword.as_str())
        });
        // Keywords that the outer schema keeps are not repeated in each alternative.
        for alternative in &mut alternatives {
            alternative.retain(|keyword, value| node.get(keyword) != Some(value));
        }
        match alternatives.len() {
            0 => drop(node.insert("not".into(), true.into())),
            1 if !is_nullable => node
                .extend(alternatives.remove(0).into_iter().filter(|(k, _)| STRUCTURE.contains(&k.as_str()))),
            _ => {
                let null = is_nullable.then(|| json!({ "type": "null" }));
                node.insert(
                    "anyOf".into(),
                    alternatives.into_iter().map(Value::Object).chain(null).collect(),
                );
            }
        }
        Ok(())
    }

    /// The schema that a node refers to, unless that would be a cycle.
    fn target<'a>(&'a self, node: &'a SchemaObject, path: &[&str]) -> Option<(&'a str, &'a Value)> {
        let reference = text(node, "$ref").filter(|reference| !path.contains(reference))?;
        Some((reference, self.definitions.get(reference)?))
    }

    /// Whether this and all its parts are objects that put no constraint on other members.
    fn is_plain<'a>(&'a self, node: &'a SchemaObject, path: &mut Vec<&'a str>) -> bool {
        let limits_rest = ["additionalProperties", "unevaluatedProperties", "patternProperties"]
            .iter()
            .any(|keyword| node.get(*keyword).is_some_and(|rest| rest != true));
        let is_object = !node.contains_key("type") || has_type(node, "object");
        if limits_rest || !is_object || listed_names(node).next().is_some() {
            return false;
        }
        let (depth, target) = (path.len(), self.target(node, path));
        path.extend(target.map(|(reference, _)| reference));
        let parts =
            list(node, "anyOf").iter().chain(list(node, "allOf")).chain(target.map(|(_, schema)| schema));
        let is_plain = parts.filter_map(Value::as_object).all(|part| self.is_plain(part, path));
        path.truncate(depth);
        is_plain
    }

    /// The objects that a schema can be, each without parts.
    fn alternatives<'a>(
        &'a self,
        node: &'a SchemaObject,
        path: &mut Vec<&'a str>,
    ) -> Result<Vec<SchemaObject>> {
        let names: Vec<_> = listed_names(node).collect();
        let can_be_object = !node.contains_key("type") || has_type(node, "object") || has_type(node, "null");
        if !can_be_object && names.is_empty() {
            return Ok(Vec::new());
        }
        let mut own: SchemaObject = node
            .iter()
            .filter(|(k, _)| !PARTS.contains(&k.as_str()))
            .map(|(k, v)| (k.clone(), v.clone()))
            .collect();
        own.insert("type".into(), "object".into());
        if let Some(rest) = node.get("unevaluatedProperties") {
            own.entry("additionalProperties").or_insert(rest.clone());
        }

        let mut factors = Vec::new();
        if !names.is_empty() {
            let unit = |name: &str| json!({ "properties": { name: { "type": "null" } }, "required": [name] });
            factors.push(names.into_iter().filter_map(|name| unit(name).as_object().cloned()).collect());
        }
        if let Some((reference, target)) = self.target(node, path) {
            path.push(reference);
            let mut target = target.as_object().map(|target| self.alternatives(target, path)).transpose()?;
            path.pop();
            // A type's docs do not describe the variant that contains it.
            if let Some([only]) = target.as_deref_mut() {
                only.retain(|keyword, _| STRUCTURE.contains(&keyword.as_str()));
            }
            factors.extend(target);
        }
        let unions = node.contains_key("anyOf").then(|| list(node, "anyOf"));
        for choices in list(node, "allOf").chunks(1).chain(unions) {
            let each = choices.iter().filter_map(Value::as_object).map(|part| self.alternatives(part, path));
            factors.push(each.collect::<Result<Vec<_>>>()?.concat());
        }
        factors.iter().try_fold(vec![own], |so_far, factor| product(&so_far, factor))
    }
}

fn product(outer: &[SchemaObject], inner: &[SchemaObject]) -> Result<Vec<SchemaObject>> {
    if outer.len() * inner.len() > MOST_ALTERNATIVES {
        return Err(Error::new(format!("its flattened enums combine in more than {MOST_ALTERNATIVES} ways"))
            .help("make one of them an ordinary member"));
    }
    let mut all: Vec<SchemaObject> = Vec::new();
    for outer in outer {
        let start = all.len();
        for joined in inner.iter().map(|inner| joined(outer, inner)) {
            let is_same = |known: &SchemaObject| {
                STRUCTURE.iter().all(|keyword| known.get(*keyword) == joined.get(*keyword))
            };
            if !all[start..].iter().any(is_same) {
                all.push(joined);
            }
        }
    }
    Ok(all)
}

fn joined(outer: &SchemaObject, inner: &SchemaObject) -> SchemaObject {
    let mut all = outer.clone();
    for (keyword, value) in inner {
        match (keyword.as_str(), all.get_mut(keyword), value) {
            ("required", _, Value::Array(names)) => {
                names.iter().for_each(|name| add(&mut all, "required", name.clone()))
            }
            ("properties" | "patternProperties", Some(Value::Object(known)), Value::Object(more)) => {
                for (name, schema) in more {
                    known.entry(name).or_insert(schema.clone());
                }
            }
            // Only the outermost type can deny unknown members.
            ("additionalProperties", Some(_), _) | ("additionalProperties", None, Value::Bool(false)) => {}
            _ => drop(all.insert(keyword.clone(), value.clone())),
        }
    }
    all
}

/// schemars lists a tag first among the required members.
fn tag_value(node: &SchemaObject) -> Option<&str> {
    let tag = list(node, "required").first()?;
    properties(node).find(|(name, _)| tag == *name)?.1.get("const")?.as_str()
}

fn cannot_write(node: &SchemaObject) -> Error {
    match tag_value(node) {
        Some(variant) => cannot_write_variant(variant),
        None => Error::new("serde cannot write this type: only a struct, a map or an enum can be flattened")
            .help("remove `#[serde(flatten)]`"),
    }
}

/// The error for an internal tag on content that is not an object.
pub fn cannot_write_variant(variant: &str) -> Error {
    Error::new(format!(
        "serde cannot write the variant `{variant}`: an internal tag needs content that is a struct or a map"
    ))
    .help("give the content a name, as in `Text { text: String }`, or add `content = \"..\"` beside `tag`")
}
