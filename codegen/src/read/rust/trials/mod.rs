//! Tries a crate's real `Deserialize` and `Serialize`, to correct what schemars says of its types.
//!
//! `explore` visits every part of every type inside a message that the real type reads, which `repair` helps to find.
//! There the probes of the other modules change one thing at a time, and record what they learn in `facts`.
//! At the end, all that the types wrote is validated against the corrected contract.

mod absent;
mod aliases;
mod dropped;
mod explore;
mod facts;
mod faults;
mod maps;
mod members;
mod names;
mod own_checks;
mod prober;
mod repair;
mod scalars;

use std::collections::HashMap;

use serde_json::Value;

pub use self::faults::{Fault, Faults};
use self::prober::Prober;
use super::assemble::Rows;
use super::one_way::OneWayTypes;
use super::payload_types::{Declared, Examples, PayloadType};
use super::table::Table;
use super::untriable;
use crate::contract::{Contract, Form, TypeName};
use crate::finding::{Finding, Level};
use crate::{Error, Result};

/// A table's contract, after trials on its real types.
pub struct Tried {
    /// Includes experimental items. An enum of methods is still one type here; see [`Tried::into_protocol`].
    pub contract: Contract,
    /// An error for each location where a type writes what its schema refuses, and a note for what was not tried.
    pub findings: Vec<Finding>,
    /// One for each Rust type with `Deserialize` that the table names, in its order.
    pub payload_types: Vec<PayloadType>,
    /// The user's examples, by type.
    pub examples: Examples,
    /// Those examples inside whole messages, each with the index of its payload type.
    pub example_messages: Vec<(usize, Value)>,
    /// Every example, and each value that a type turned out to need.
    known_values: Vec<Value>,
    rows: Rows,
    one_way: OneWayTypes,
}

impl Table {
    /// Its contract as schemars declares it, before any trial.
    pub fn declared_contract(&self, name: &str) -> Result<Contract> {
        let Declared { contract, rows, payload_types, .. } = self.declared(name)?;
        let one_way = OneWayTypes::of(&contract, &payload_types);
        self.complete(&rows, contract, &one_way)
    }

    /// Its contract as trials on the real types correct it. `examples` are the ones in the config.
    pub fn try_types(&self, name: &str, examples: &Examples) -> Result<Tried> {
        let mut declared = self.declared(name)?;
        for (name, values) in examples {
            declared.contract.type_named(name).ok_or_else(|| {
                Error::new(format!("`examples` names `{name}`, which is no type that the protocol reads"))
                    .help("write the name as the schema has it, with its namespace, such as `v2/ThreadId`")
            })?;
            declared.examples.entry(name.clone()).or_default().splice(..0, values.iter().cloned());
            declared.example_values.splice(..0, values.iter().cloned());
        }
        let (mut contract, mut types) = (declared.contract, declared.payload_types);
        let one_way = OneWayTypes::of(&contract, &types);
        types.retain(|ty| ty.reads);
        contract.split_forms();
        let read = contract.in_form(Form::Read);
        let mut prober = Prober::new(self, &contract, &read, &types, declared.example_values);
        let example_messages = prober.explore(&declared.examples, &declared.members)?;
        let (facts, outputs, known_values) = (prober.facts, prober.outputs, prober.known_values);
        let untried = prober.untried;
        drop((prober.samples, prober.queue));

        facts.apply(&mut contract);
        super::assemble::allow_absent_params(&mut contract);
        let mut faults = Faults::new(&contract);
        outputs
            .iter()
            .for_each(|(index, input, output)| _ = faults.add_written(&types[*index], input, output));
        let mut findings = faults.into_findings();
        // The member is then in no output, but no output refuses it.
        findings
            .iter_mut()
            .filter(|f| f.rule == faults::WRITES_UNDECLARED)
            .for_each(|f| f.level = Level::Note);
        let source = &self.example().proposals;
        findings.extend(untriable::findings(&contract, &declared.names, source, &one_way));
        findings.extend(untried.into_iter().map(|(name, why)| not_tried(&name, &why)));
        findings.extend(one_way.only_written.iter().map(only_written));
        Ok(Tried {
            contract,
            findings,
            payload_types: types,
            examples: declared.examples,
            example_messages,
            known_values,
            rows: declared.rows,
            one_way,
        })
    }
}

impl Tried {
    /// The protocol's contract, and the findings. One about an enum of methods is now about the union of its frames.
    pub fn into_protocol(self, table: &Table) -> Result<(Contract, Vec<Finding>)> {
        let mut unions = HashMap::new();
        for (ty, channel) in self.payload_types.iter().filter_map(|ty| Some((ty, ty.channel?))) {
            unions.extend(
                self.contract.reachable(ty.shape.references()).iter().map(|name| (name.to_string(), channel)),
            );
        }
        let (contract, mut findings) =
            (table.complete(&self.rows, self.contract, &self.one_way)?, self.findings);
        for name in findings.iter_mut().filter_map(|finding| finding.type_name.as_mut()) {
            if let Some(channel) = unions.get(name).filter(|_| contract.type_named(name).is_none()) {
                *name = channel.to_string();
            }
        }
        Ok((contract, findings))
    }

    /// For each message: itself or, where the real type refuses its made-up content, the same with content that it takes.
    pub fn with_fitting_content(&self, table: &Table, messages: &mut [(usize, Value)]) -> Result<()> {
        let read = self.contract.in_form(Form::Read);
        let mut prober =
            Prober::new(table, &self.contract, &read, &self.payload_types, self.known_values.clone());
        prober.changes_only_content = true;
        for (index, message) in messages {
            let shape = &self.payload_types[*index].shape;
            if let Ok((repaired, _)) = prober.repaired(*index, message.clone(), "", shape) {
                *message = repaired;
            }
        }
        prober.failure.map_or(Ok(()), Err)
    }
}

/// The rule of a note about a type that was not tried, or not all of it.
pub const NOT_TRIED: &str = "type-not-tried";

fn not_tried(name: &TypeName, why: &str) -> Finding {
    Finding {
        type_name: Some(name.to_string()),
        help: Some(
            "if it checks its own content, give it `#[schemars(example = ..)]`, or `examples` in the config"
                .into(),
        ),
        ..Finding::new(Level::Note, NOT_TRIED, format!("`{name}` is taken on trust from its schema: {why}"))
    }
}

/// The rule of a note about a type that no trial can make a value of.
pub const ONLY_WRITTEN: &str = "type-only-written";

fn only_written(name: &TypeName) -> Finding {
    let message = format!(
        "what `{name}` writes is taken on trust from its schema: it is only in types with no `Deserialize`"
    );
    Finding {
        type_name: Some(name.to_string()),
        help: Some("to have it tried, derive `Deserialize` too, if need be behind a feature".into()),
        ..Finding::new(Level::Note, ONLY_WRITTEN, message)
    }
}
