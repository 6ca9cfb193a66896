//! Corrects schemars' schemas to what serde does, and turns the keywords of `#[wire]` into plain JSON Schema.

mod flatten;
pub mod schemars08;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub use flatten::cannot_write_variant;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};

use crate::Result;
use crate::contract::{Form, TypeName};
use crate::read::schema::reference_step;

/// A schema that is not `true` or `false`.
pub type SchemaObject = Map<String, Value>;

/// Keywords to remove once they are applied: those of `#[wire]`, and schemars' that mean nothing within one form.
const APPLIED_KEYWORDS: [&str; 5] = ["x-finite", "x-type", schemars08::MARK, "readOnly", "writeOnly"];

/// All schemas of a table in one form.
#[derive(Clone)]
pub struct FormSchemas {
    /// Those of the types that the table names, in its order.
    pub payloads: Vec<Value>,
    /// Those that references lead to.
    pub definitions: BTreeMap<TypeName, Value>,
}

impl FormSchemas {
    pub fn edit(&mut self, edit: &mut impl FnMut(&mut SchemaObject)) {
        self.payloads
            .iter_mut()
            .chain(self.definitions.values_mut())
            .for_each(|schema| edit_all(schema, edit));
    }

    /// The members that `#[wire(finite)]` applies to, by type and name.
    pub fn finite_members(&mut self) -> BTreeSet<(TypeName, String)> {
        let mut found = BTreeSet::new();
        for (owner, schema) in &mut self.definitions {
            edit_all(schema, &mut |node| {
                let finite = properties(node).filter(|(_, member)| member.get("x-finite").is_some());
                found.extend(finite.map(|(name, _)| (owner.clone(), name.clone())));
            });
        }
        found
    }

    /// Removes the defaults of those members of `owner` that `is_chosen` picks, and gives the members' names.
    pub fn remove_defaults(&mut self, owner: &TypeName, is_chosen: impl Fn(&str) -> bool) -> Vec<String> {
        let mut names = Vec::new();
        let Some(schema) = self.definitions.get_mut(owner) else { return names };
        edit_all(schema, &mut |node| {
            let members = node.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
            for (name, member) in members.filter(|(name, _)| is_chosen(name)) {
                member.as_object_mut().and_then(|member| member.shift_remove("default"));
                names.push(name.clone());
            }
        });
        names
    }

    /// Points each reference that `renames` has at its new name.
    pub fn rename_references(&mut self, renames: &BTreeMap<String, &TypeName>) {
        let decoded = |reference: &str| percent_decode_str(reference).decode_utf8_lossy().into_owned();
        let renames: BTreeMap<_, _> =
            renames.iter().map(|(old, new)| (decoded(old), pointer("definitions", new))).collect();
        self.edit(&mut |node| {
            if let Some(new) = text(node, "$ref").and_then(|old| renames.get(&decoded(old))) {
                node.insert("$ref".into(), new.as_str().into());
            }
        });
    }
}

/// The reference to a definition under `section`.
pub fn pointer(section: &str, name: &TypeName) -> String {
    let step = |part: &String| format!("/{}", reference_step(part));
    format!("#/{section}{}", name.namespace.iter().chain([&name.name]).map(step).collect::<String>())
}

/// The namespace that `#[wire]` gives the type with this id.
pub fn namespace<'a>(id: &str, schema: &'a Value) -> Option<&'a str> {
    own_options(id, schema)?["namespace"].as_str()
}

/// Adds what follows from a type's id.
pub fn mark_type(id: &str, schema: &mut Value) {
    if own_options(id, schema).is_some_and(|options| options["experimental"] == true) {
        schema["x-experimental"] = true.into();
    }
    values::correct_std_type(id, schema);
}

/// A schema also has the keywords of the types that are flattened into it.
fn own_options<'a>(id: &str, schema: &'a Value) -> Option<&'a Value> {
    schema.get("x-type").filter(|options| options["id"] == id)
}

/// Corrects both forms.
pub fn correct(read: &mut FormSchemas, written: &mut FormSchemas) -> Result<()> {
    for (name, reads) in &mut read.definitions {
        if let Some(writes) = written.definitions.get_mut(name) {
            values::drop_changing_defaults(reads, writes);
        }
    }
    for (schemas, form) in [(written, Form::Written), (read, Form::Read)] {
        // The order of an object's members depends on a feature of serde_json in the user's build.
        schemas.payloads.iter_mut().chain(schemas.definitions.values_mut()).for_each(Value::sort_all_objects);
        schemas.edit(&mut |node| {
            values::correct(node, form);
            allow_overlap(node);
        });
        flatten::correct(schemas, form)?;
        schemas.edit(&mut |node| {
            order_members(node);
            node.retain(|keyword, _| !APPLIED_KEYWORDS.contains(&keyword.as_str()));
        });
    }
    Ok(())
}

/// serde takes the first variant that fits, and never asks whether a second does too.
fn allow_overlap(node: &mut SchemaObject) {
    match node.shift_remove("oneOf") {
        Some(variants) if node.contains_key("anyOf") => {
            add(node, "allOf", serde_json::json!({ "anyOf": variants }))
        }
        variants => node.extend(variants.map(|variants| ("anyOf".to_owned(), variants))),
    }
}

/// Required members come first, as they are declared, and the others by name. Only `required` keeps the order
/// of declaration in every build.
fn order_members(node: &mut SchemaObject) {
    let required = list(node, "required").to_vec();
    if let Some(Value::Object(members)) = node.get_mut("properties") {
        let mut ordered: SchemaObject =
            required.iter().filter_map(|name| members.swap_remove_entry(name.as_str()?)).collect();
        members.sort_keys();
        ordered.append(members);
        *members = ordered;
    }
}

/// Calls `edit` on a schema and then on those inside it.
pub fn edit_all(schema: &mut Value, edit: &mut impl FnMut(&mut SchemaObject)) {
    let Value::Object(node) = schema else { return };
    edit(node);
    for (keyword, value) in node {
        match (keyword.as_str(), value) {
            ("properties" | "patternProperties", Value::Object(named)) => {
                named.values_mut().for_each(|schema| edit_all(schema, edit));
            }
            ("anyOf" | "oneOf" | "allOf" | "prefixItems", Value::Array(listed)) => {
                listed.iter_mut().for_each(|schema| edit_all(schema, edit));
            }
            (
                "items"
                | "additionalProperties"
                | "unevaluatedProperties"
                | "propertyNames"
                | "contains"
                | "not"
                | "if"
                | "then"
                | "else",
                schema,
            ) => edit_all(schema, edit),
            _ => {}
        }
    }
}

fn text<'a>(node: &'a SchemaObject, keyword: &str) -> Option<&'a str> {
    node.get(keyword)?.as_str()
}

/// The items of a keyword whose value is a list.
fn list<'a>(node: &'a SchemaObject, keyword: &str) -> &'a [Value] {
    node.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// Adds an item to a keyword whose value is a list, unless it is there.
fn add(node: &mut SchemaObject, keyword: &str, item: impl Into<Value>) {
    let item = item.into();
    if let Value::Array(items) = node.entry(keyword).or_insert(Value::Array(Vec::new()))
        && !items.contains(&item)
    {
        items.push(item);
    }
}

fn has_type(node: &SchemaObject, name: &str) -> bool {
    text(node, "type") == Some(name) || list(node, "type").iter().any(|listed| listed == name)
}

/// The values that `const` or `enum` lists, where they are strings.
fn listed_names(node: &SchemaObject) -> impl Iterator<Item = &str> {
    node.get("const").into_iter().chain(list(node, "enum")).filter_map(Value::as_str)
}

fn properties(node: &SchemaObject) -> impl Iterator<Item = (&String, &Value)> {
    node.get("properties").and_then(Value::as_object).into_iter().flatten()
}
