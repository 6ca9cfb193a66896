//! A table as schemars declares it: its contract, and the Rust type behind each payload.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::Value;

use super::normalize;
use super::table::Table;
use crate::Result;
use crate::contract::{Channel, Contract, Shape, TypeName};
use crate::finding::{Affected, Part};

/// Values to use in place of made-up ones, by the name of their type.
pub type Examples = BTreeMap<String, Vec<Value>>;

/// The members whose floats are never NaN, by type and name.
pub type Finite = BTreeSet<(TypeName, String)>;

pub struct Declared {
    pub contract: Contract,
    /// One for each Rust type, in the table's order.
    pub payload_types: Vec<PayloadType>,
    /// What `#[schemars(example)]` says of each named type.
    pub examples: Examples,
    /// Those and the examples of members.
    pub example_values: Vec<Value>,
    pub finite: Finite,
}

/// A Rust type that the table names.
pub struct PayloadType {
    /// Its index among the table's payloads.
    pub index: usize,
    pub shape: Shape,
    /// Where it is used; nowhere if it is only standalone.
    pub uses: Vec<Affected>,
}

impl Table {
    pub(super) fn declared(&self, name: &str) -> Result<Declared> {
        let (mut read, mut written) = self.schemas()?;
        let finite = written.finite_members();
        normalize::correct(&mut read, &mut written)?;
        let listed =
            |examples: Option<&Value>| examples.and_then(Value::as_array).cloned().unwrap_or_default();
        let examples =
            read.definitions.iter().map(|(name, schema)| (name.to_string(), listed(schema.get("examples"))));
        let examples = examples.filter(|(_, values)| !values.is_empty()).collect();
        let mut example_values = Vec::new();
        read.edit(&mut |schema| example_values.extend(listed(schema.get("examples"))));

        let contract = self.assemble(name, &mut read, written)?;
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
                    types.push(PayloadType { index: payload_index, shape, uses: Vec::new() });
                    types.len() - 1
                });
            types[index].uses.extend(used);
        }
        Ok(Declared { contract, payload_types: types, examples, example_values, finite })
    }
}
