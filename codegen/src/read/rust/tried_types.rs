//! A table's types as `roundtrip` needs them: each with its shape and the methods that use it.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::Table;
use super::normalize::{self, FormSchemas, SchemaObject};
use crate::contract::{Channel, Contract, Shape};
use crate::finding::{Affected, Part};
use crate::{Error, Result};

/// Values to use in place of made-up ones, by the name of their type.
pub type Examples = BTreeMap<String, Vec<Value>>;

/// A contract, and the Rust types behind its payloads.
pub struct TriedTypes {
    /// Includes experimental items.
    pub contract: Contract,
    /// One for each Rust type, in the table's order.
    pub types: Vec<TriedType>,
}

/// A Rust type that the table names.
pub struct TriedType {
    /// Its index among the table's payloads.
    pub payload_index: usize,
    pub shape: Shape,
    /// The methods that use it; empty for a type that is only standalone.
    pub uses: Vec<Affected>,
}

impl Table {
    /// Its types, in both forms.
    pub(crate) fn tried_types(&self) -> Result<TriedTypes> {
        let (read, written) = self.schemas()?;
        self.tried_types_of(read, written)
    }

    /// Its types in their read form, where a type that has examples accepts only those.
    pub(crate) fn narrowed_tried_types(&self, examples: &Examples) -> Result<TriedTypes> {
        let (mut read, _) = self.schemas()?;
        for (name, values) in examples {
            let found = read.definitions.iter_mut().find(|(candidate, _)| candidate.to_string() == *name);
            let (_, schema) = found.ok_or_else(|| {
                Error::new(format!("`examples` names `{name}`, which is no type that the protocol reads"))
                    .help("write the name as the schema has it, with its namespace, such as `v2/ThreadId`")
            })?;
            if !values.is_empty() {
                *schema = json!({ "enum": values });
            }
        }
        read.edit(&mut narrow_to_examples);
        self.tried_types_of(read.clone(), read)
    }

    fn tried_types_of(&self, mut read: FormSchemas, written: FormSchemas) -> Result<TriedTypes> {
        let contract = self.assemble("", &mut read, written)?;
        let standalone: HashMap<_, _> =
            contract.standalone.iter().map(|name| (normalize::pointer("definitions", name), name)).collect();
        let mut named = Vec::new();
        for row in &self.methods {
            let Some(method) = contract.method(Channel::new(row.sender, row.result.is_some()), &row.name)
            else {
                continue;
            };
            for (payload_index, shape, part) in
                [(row.params, &method.params, Part::Params), (row.result, &method.result, Part::Result)]
            {
                let used = Affected { method: row.name.clone(), sender: row.sender, part };
                named.extend(
                    payload_index
                        .zip(shape.clone())
                        .map(|(payload_index, shape)| (payload_index, shape, Some(used))),
                );
            }
        }
        for &payload_index in &self.standalone {
            let name =
                read.payloads.get(payload_index).and_then(|schema| standalone.get(schema["$ref"].as_str()?));
            named.extend(name.map(|&name| (payload_index, Shape::Ref(name.clone()), None)));
        }

        let (mut types, mut by_rust_name) = (Vec::new(), HashMap::new());
        for (payload_index, shape, used) in named {
            let index = *by_rust_name
                .entry(self.payloads.get(payload_index).map(|payload| &payload.rust_name))
                .or_insert_with(|| {
                    types.push(TriedType { payload_index, shape, uses: Vec::new() });
                    types.len() - 1
                });
            types[index].uses.extend(used);
        }
        Ok(TriedTypes { contract, types })
    }
}

fn narrow_to_examples(node: &mut SchemaObject) {
    if let Some(examples) =
        node.get("examples").filter(|list| list.as_array().is_some_and(|list| !list.is_empty()))
    {
        *node = SchemaObject::from_iter([("enum".to_owned(), examples.clone())]);
    }
}
