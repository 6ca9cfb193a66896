//! The variants of an enum: aliases, the `#[serde(other)]` variant, and adjacently tagged content.

use serde_json::{Value, json};

use super::{SchemaObject, add, alias_docs, has_type, list, listed_names, properties, set_property};
use crate::contract::Form;

pub fn correct(node: &mut SchemaObject, form: Form) {
    // serde takes the first variant that fits, and never asks whether a second does too.
    if let Some(variants) = node.shift_remove("oneOf") {
        if node.contains_key("anyOf") {
            add(node, "allOf", json!({ "anyOf": variants }));
        } else {
            node.insert("anyOf".into(), variants);
        }
        // `#[wire]` repeats the names for the sake of maps.
        if node.shift_remove("enum").is_some() && has_type(node, "string") {
            node.shift_remove("type");
        }
    }
    if let (Some(Value::Array(variants)), Form::Read) = (node.get_mut("anyOf"), form) {
        loosen_adjacent_content(variants);
        add_aliases(variants);
        add_catch_all(variants);
    }
}

/// One of the facts that `#[wire]` gives about a variant.
fn fact<'a>(variant: &'a SchemaObject, key: &str) -> Option<&'a Value> {
    variant.get("x-variant")?.get(key)
}

fn tag(variant: &SchemaObject) -> Option<&str> {
    fact(variant, "tag")?.as_str()
}

/// The names by which serde picks this variant.
fn names(variant: &SchemaObject) -> Vec<&str> {
    match tag(variant) {
        Some(tag) => {
            let member = properties(variant).find(|(name, _)| *name == tag);
            member.and_then(|(_, schema)| schema.as_object()).into_iter().flat_map(listed_names).collect()
        }
        None if variant.contains_key("title") && !variant.contains_key("x-variant") => Vec::new(),
        None => listed_names(variant).chain(properties(variant).map(|(name, _)| name.as_str())).collect(),
    }
}

fn add_aliases(variants: &mut Vec<Value>) {
    let mut added = Vec::new();
    for variant in variants.iter_mut().filter_map(Value::as_object_mut) {
        let Some(name) = names(variant).first().map(|name| name.to_string()) else { continue };
        let aliases = fact(variant, "aliases").and_then(Value::as_array).into_iter().flatten();
        let aliases: Vec<_> =
            aliases.filter_map(Value::as_str).filter(|a| *a != name).map(str::to_owned).collect();
        match tag(variant).map(str::to_owned) {
            _ if aliases.is_empty() => {}
            Some(tag) => {
                let all: Value = [name].into_iter().chain(aliases).collect();
                set_property(variant, &tag, json!({ "type": "string", "enum": all }));
            }
            None => added.extend(aliases.iter().map(|alias| renamed(variant, &name, alias))),
        }
    }
    variants.extend(added);
}

/// An externally tagged variant under another name.
fn renamed(variant: &SchemaObject, name: &str, alias: &str) -> Value {
    let mut copy = Value::Object(variant.clone());
    copy["description"] = alias_docs(name).into();
    copy["x-variant"] = json!({});
    match properties(variant).next() {
        Some((_, content)) => {
            copy["properties"] = json!({ alias: content });
            copy["required"] = json!([alias]);
        }
        None => copy["const"] = alias.into(),
    }
    copy
}

/// `#[serde(other)]` reads every tag that no variant has.
fn add_catch_all(variants: &mut Vec<Value>) {
    let nodes = || variants.iter().filter_map(Value::as_object);
    let Some(other) = nodes().find(|variant| fact(variant, "other").is_some_and(|is| is == true)) else {
        return;
    };
    // A bare string is refused only if it names a variant that needs content. To a reader of the stable outputs,
    // an experimental variant is one more unknown tag.
    let is_known =
        |variant: &&SchemaObject| has_type(variant, "object") && !variant.contains_key("x-experimental");
    let known: Vec<_> = nodes().filter(is_known).flat_map(names).collect();
    let mut unknown = json!({ "type": "string" });
    if !known.is_empty() {
        unknown["not"] = json!({ "enum": known });
    }
    let mut catch_all = other.clone();
    match tag(other) {
        Some(tag) => set_property(&mut catch_all, tag, unknown),
        None => catch_all = unknown.as_object().cloned().unwrap_or_default(),
    }
    let name = names(other).first().copied().unwrap_or_default();
    catch_all.insert("description".into(), format!("Any other name is read as `{name}`.").into());
    catch_all.insert("title".into(), "Other".into());
    variants.push(catch_all.into());
}

/// Beside an adjacent tag, a unit variant takes `null` for content, and an `Option` may have none.
fn loosen_adjacent_content(variants: &mut [Value]) {
    let guessed = guess_content(variants);
    for variant in variants.iter_mut().filter_map(Value::as_object_mut) {
        let content = match variant.get("x-variant") {
            Some(facts) => facts["content"].as_str().map(str::to_owned),
            None => guessed.clone(),
        };
        let Some(content) = content else { continue };
        match variant.get("properties").and_then(|members| members.get(&content)) {
            None => set_property(variant, &content, json!({ "type": "null" })),
            Some(schema) if is_option(schema) => {
                if let Some(Value::Array(required)) = variant.get_mut("required") {
                    required.retain(|name| *name != content);
                }
            }
            Some(_) => {}
        }
    }
}

fn is_option(schema: &Value) -> bool {
    let Value::Object(node) = schema else { return false };
    let is_nullable = list(node, "type").contains(&json!("null"))
        || list(node, "anyOf").contains(&json!({ "type": "null" }));
    is_nullable && !node.contains_key("x-required")
}

/// The content member of an adjacently tagged enum that lacks `#[wire]`. Such an enum looks internally tagged, unless a
/// variant requires an `Option` or an inline struct, which an ordinary member never is.
fn guess_content(variants: &[Value]) -> Option<String> {
    let mut contents = Vec::new();
    for variant in variants {
        let variant = variant.as_object().filter(|variant| !variant.contains_key("x-variant"))?;
        let member = |name: &Value| variant.get("properties")?.get(name.as_str()?);
        let (tag, content) = list(variant, "required").split_first()?;
        member(tag)?.get("const").filter(|_| properties(variant).count() == content.len() + 1)?;
        for name in content {
            contents.push((name.as_str()?, member(name)?));
        }
    }
    let (first, _) = contents.first()?;
    let suggests_adjacent = |schema: &Value| is_option(schema) || schema.get("required").is_some();
    let is_adjacent =
        contents.iter().all(|(name, _)| name == first) && contents.iter().any(|(_, s)| suggests_adjacent(s));
    is_adjacent.then(|| (*first).to_owned())
}
