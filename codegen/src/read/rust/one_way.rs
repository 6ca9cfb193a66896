//! Types that have only `Serialize` or only `Deserialize`. The other side of the wire is then not Rust, so the missing
//! form follows from the one that is there.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Value, json};

use super::described::Payload;
use super::normalize::{FormSchemas, SchemaObject, edit_all, pointer};
use super::payload_types::PayloadType;
use super::proposals::SourceTypes;
use crate::contract::{Contract, Definition, Form, TypeName};
use crate::{Error, Result};

/// schemars leaves out the tag that `#[serde(tag)]` puts on a struct. A trial finds it only in a type that is read too.
pub fn add_struct_tags(
    names: &BTreeMap<String, TypeName>,
    types: &SourceTypes,
    read: &FormSchemas,
    written: &mut FormSchemas,
) {
    for (id, name) in names.iter().filter(|(_, name)| !read.definitions.contains_key(name)) {
        let ([item], Some(Value::Object(schema))) =
            (&types.with_id(id)[..], written.definitions.get_mut(name))
        else {
            continue;
        };
        if let Some(tag) = item.serde("tag").filter(|_| !item.is_enum) {
            let value = item.serde("serialize").or(item.serde("rename")).unwrap_or(&item.name);
            schema.entry("properties").or_insert(json!({}))[tag] = json!({ "const": value });
            if let Value::Array(required) = schema.entry("required").or_insert(json!([])) {
                required.retain(|name| name != tag);
                required.insert(0, tag.into());
            }
        }
    }
}

/// The example gives a payload no schema in the form that it lacks. This fills those in.
pub fn fill_missing_forms(
    payloads: &[Payload],
    read: &mut FormSchemas,
    written: &mut FormSchemas,
) -> Result<()> {
    let mut pending = Vec::new();
    for (payload, (reads, writes)) in payloads.iter().zip(read.payloads.iter_mut().zip(&mut written.payloads))
    {
        match (payload.reads, payload.writes) {
            (true, true) => {}
            (true, false) => *writes = reads.clone(),
            (false, true) => *reads = as_read(writes, &mut pending),
            (false, false) => {
                return Err(Error::new(format!(
                    "`{}` is neither `Serialize` nor `Deserialize`",
                    payload.rust_name
                ))
                .help("derive the one that your side needs, or both"));
            }
        }
    }
    if pending.is_empty() {
        return Ok(());
    }
    let by_reference: HashMap<_, _> =
        written.definitions.iter().map(|entry| (pointer("definitions", entry.0), entry)).collect();
    while let Some(reference) = pending.pop() {
        if let Some(&(name, schema)) = by_reference.get(&reference)
            && !read.definitions.contains_key(name)
        {
            read.definitions.insert(name.clone(), as_read(schema, &mut pending));
        }
    }
    Ok(())
}

/// What a client reads of a type: all that it writes, less the members that serde would fill in. Adds its
/// `references`.
fn as_read(written: &Value, references: &mut Vec<String>) -> Value {
    let mut schema = written.clone();
    edit_all(&mut schema, &mut |node: &mut SchemaObject| {
        references.extend(node.get("$ref").and_then(Value::as_str).map(str::to_owned));
        let Some(Value::Array(mut required)) = node.get("required").cloned() else { return };
        let member = |name: &Value| node.get("properties")?.get(name.as_str()?);
        required.retain(|name| {
            !member(name).is_some_and(|member| member.get("default").is_some() || is_option(member))
        });
        node["required"] = required.into();
    });
    schema
}

fn is_option(schema: &Value) -> bool {
    let listed = |keyword| schema.get(keyword).and_then(Value::as_array).into_iter().flatten();
    listed("type").any(|name| name == "null") || listed("anyOf").any(|variant| variant["type"] == "null")
}

/// The named types whose one direction is all that any payload uses.
#[derive(Default)]
pub struct OneWayTypes {
    /// Only a payload with no `Serialize` has them.
    pub only_read: BTreeSet<TypeName>,
    /// A payload with no `Deserialize` has them, and none with both traits. No trial can make them write.
    pub only_written: BTreeSet<TypeName>,
}

impl OneWayTypes {
    pub fn of(contract: &Contract, types: &[PayloadType]) -> Self {
        if types.iter().all(|ty| ty.reads && ty.writes) {
            return Self::default();
        }
        let reached = |is_chosen: fn(&PayloadType) -> bool| {
            contract.reachable(types.iter().filter(|ty| is_chosen(ty)).flat_map(|ty| ty.shape.references()))
        };
        let without = |a: BTreeSet<&TypeName>, b| a.difference(&b).map(|&name| name.clone()).collect();
        Self {
            only_read: without(reached(|ty| !ty.writes), reached(|ty| ty.writes)),
            only_written: without(reached(|ty| !ty.reads), reached(|ty| ty.reads && ty.writes)),
        }
    }

    /// A peer may send anything that a type reads, such as an alias, if no Rust code writes that type.
    pub fn write_as_read(&self, contract: &mut Contract) {
        for name in &self.only_read {
            if let Some(definition) = contract.types.get_mut(name) {
                let read = definition.form(Form::Read).clone();
                *definition =
                    Definition::with_forms(read.clone(), read, std::mem::take(&mut definition.about));
            }
        }
    }
}
