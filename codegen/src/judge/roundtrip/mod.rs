//! Holds a crate's schemas against its real `Deserialize` and `Serialize`.
//!
//! Values that cover the read form go in. Each must be read, be written within the written form, and be read
//! again. Values that the read form refuses go in too, to see whether serde takes more than the schema says.

mod faults;
mod places;
mod trials;

use std::collections::HashMap;

use serde_json::{Value, json};

use self::faults::Fault;
use crate::Result;
use crate::contract::{Channel, Contract};
use crate::finding::{Affected, Finding, Part};
use crate::read::rust::{Crate, Examples, Table, TriedType};

/// What came of one table.
#[derive(Debug)]
pub struct Verdict {
    /// One for each place at which serde and the schema disagree.
    pub findings: Vec<Finding>,
    /// How many values were tried.
    pub messages: usize,
    /// Through how many of the table's types.
    pub types: usize,
}

/// Tries every type of `table`, which `project` exports.
pub fn run(project: &Crate, table: &Table, examples: &Examples) -> Result<Verdict> {
    let subjects = table.subjects()?;
    let trials = trials::plan(&subjects, &table.narrowed_subjects(examples)?);
    let values: Vec<_> = trials.iter().map(|trial| (trial.subject.place, trial.value.clone())).collect();
    let outcomes = project.try_values(table, &values)?;

    let (mut findings, mut known) = (Vec::new(), HashMap::new());
    for (trial, outcome) in trials.iter().zip(outcomes) {
        for fault in faults::judge(&subjects.contract, trial, outcome) {
            let spot = places::locate(
                &subjects.contract,
                &trial.subject.shape,
                fault.form,
                &fault.value,
                &fault.path,
            );
            let index = *known.entry((fault.rule, spot.kind(), fault.cause.clone())).or_insert_with(|| {
                let (type_name, path) = (spot.owner.map(ToString::to_string), Some(spot.pointer()));
                findings.push(Finding {
                    type_name,
                    path,
                    ..finding(&subjects.contract, trial.subject, fault)
                });
                findings.len() - 1
            });
            let affects = findings[index].affects.get_or_insert_default();
            let further: Vec<_> =
                trial.subject.uses.iter().filter(|used| !affects.contains(used)).cloned().collect();
            affects.extend(further);
        }
    }
    findings.sort_by_key(|finding| finding.level);
    Ok(Verdict { findings, messages: trials.len(), types: subjects.types.len() })
}

fn finding(contract: &Contract, subject: &TriedType, fault: Fault) -> Finding {
    let example = match subject.uses.first() {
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
