//! Which definitions a self-contained file needs a copy of, and a bound on all the copies together.

use foldhash::HashMap;
use serde_json::Value;

use crate::contract::{Contract, TypeName};
use crate::{Error, Result};

/// In bytes of compact JSON. Copies grow with the number of payloads times the types that each reaches.
const MOST_COPIED: usize = 128 << 20;

/// The graph of types, by their positions in the contract.
pub struct Copies<'a> {
    positions: HashMap<&'a TypeName, usize>,
    types: Vec<TypeEntry<'a>>,
    copied: usize,
}

struct TypeEntry<'a> {
    name: &'a TypeName,
    schema: &'a Value,
    size: usize,
    references: Vec<usize>,
    /// The last type whose file got a copy.
    copied_for: Option<usize>,
}

impl<'a> Copies<'a> {
    /// Takes the schema of each type, in the contract's order.
    pub fn new(contract: &'a Contract, schemas: impl Iterator<Item = &'a Value>) -> Self {
        let positions: HashMap<_, _> = contract.types.keys().zip(0..).collect();
        let types = contract.types.iter().zip(schemas).map(|((name, definition), schema)| TypeEntry {
            name,
            schema,
            size: name.name.len() + serde_json::to_vec(schema).map_or(0, |text| text.len()),
            references: definition.shape.references().into_iter().map(|name| positions[name]).collect(),
            copied_for: None,
        });
        Self { types: types.collect(), positions, copied: 0 }
    }

    /// The definitions for the file of `name`.
    pub fn needed_by(&mut self, name: &TypeName) -> Result<Vec<(&'a TypeName, &'a Value)>> {
        let owner = self.positions[name];
        let (mut needed, mut pending) = (Vec::new(), self.types[owner].references.clone());
        while let Some(next) = pending.pop() {
            let reached = &mut self.types[next];
            if reached.copied_for.replace(owner) != Some(owner) {
                needed.push((reached.name, reached.schema));
                pending.extend(&reached.references);
                self.copied += reached.size;
            }
        }
        if self.copied > MOST_COPIED {
            return Err(Error::new(format!(
                "a self-contained schema for each payload would repeat more than the limit of {} MiB",
                MOST_COPIED >> 20
            ))
            .help(
                "keep fewer methods, or write the `contract` or `openrpc` output, which have each type once",
            ));
        }
        Ok(needed)
    }
}
