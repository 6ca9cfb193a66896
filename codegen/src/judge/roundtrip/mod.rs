//! Compares a crate's schemas with its real `Deserialize` and `Serialize`.
//!
//! Sample values cover the read form. Each must deserialize, serialize to a value of the written form, and deserialize
//! again. Invalid values are tried too, to see whether serde accepts more than the schema says.

mod faults;
mod locations;
mod trials;

use std::collections::HashMap;

use serde_json::{Value, json};

use self::faults::Fault;
use crate::Result;
use crate::contract::{Channel, Contract};
use crate::finding::{Affected, Finding, Part};
use crate::read::rust::{Crate, Examples, Table, TriedType};

#[derive(Debug)]
pub struct RoundtripSummary {
    /// One for each location at which serde and the schema disagree.
    pub findings: Vec<Finding>,
    pub messages: usize,
    /// How many of the table's types were tried.
    pub types: usize,
}

/// Tries every type of `table`, which `project` exports.
pub fn run(project: &Crate, table: &Table, examples: &Examples) -> Result<RoundtripSummary> {
    let tried_types = table.tried_types()?;
    let trials = trials::plan(&tried_types, &table.narrowed_tried_types(examples)?);
    let values: Vec<_> =
        trials.iter().map(|trial| (trial.tried_type.payload_index, trial.value.clone())).collect();
    let outcomes = project.try_values(table, &values)?;

    let (mut findings, mut known) = (Vec::new(), HashMap::new());
    for (trial, outcome) in trials.iter().zip(outcomes) {
        for fault in faults::judge(&tried_types.contract, trial, outcome) {
            let location = locations::locate(
                &tried_types.contract,
                &trial.tried_type.shape,
                fault.form,
                &fault.value,
                &fault.path,
            );
            let index =
                *known.entry((fault.rule, location.key(), fault.cause.clone())).or_insert_with(|| {
                    let (type_name, path) =
                        (location.owner.map(ToString::to_string), Some(location.pointer()));
                    findings.push(Finding {
                        type_name,
                        path,
                        ..finding(&tried_types.contract, trial.tried_type, fault)
                    });
                    findings.len() - 1
                });
            let affects = findings[index].affects.get_or_insert_default();
            let further: Vec<_> =
                trial.tried_type.uses.iter().filter(|used| !affects.contains(used)).cloned().collect();
            affects.extend(further);
        }
    }
    findings.sort_by_key(|finding| finding.level);
    Ok(RoundtripSummary { findings, messages: trials.len(), types: tried_types.types.len() })
}

fn finding(contract: &Contract, tried_type: &TriedType, fault: Fault) -> Finding {
    let example = match tried_type.uses.first() {
        Some(used) => frame(contract, used, fault.value),
        None => fault.value,
    };
    Finding {
        example: Some(example),
        help: Some(fault.help.into()),
        ..Finding::new(fault.level, fault.rule, fault.message)
    }
}

fn frame(contract: &Contract, used: &Affected, payload: Value) -> Value {
    let method =
        [true, false].iter().find_map(|&kind| contract.method(Channel::new(used.sender, kind), &used.method));
    match (method, used.part) {
        (Some(method), Part::Result) => contract.example_reply(method, payload),
        (Some(method), _) => {
            contract.example_call(method, json!({ "method": method.name, "params": payload }))
        }
        (None, _) => payload,
    }
}
