//! Compares a crate's schemas with its real `Deserialize` and `Serialize`, more widely than every run does.
//!
//! Sample values cover the read form. Each must deserialize, serialize to a value of the written form, and deserialize
//! again. Invalid values are tried too, to see whether serde accepts more than the schema says.

mod invalid;

use foldhash::HashSet;
use serde_json::Value;

use crate::Result;
use crate::contract::{Contract, Form, Shape};
use crate::finding::{Finding, Level};
use crate::read::rust::{
    Examples, Fault, Faults, NOT_TRIED, ONLY_WRITTEN, PayloadType, Table, TrialResult, Tried,
};
use crate::values::Samples;

#[derive(Debug)]
pub struct RoundtripSummary {
    /// One for each location at which serde and the schema disagree, and for each type that was not tried.
    pub findings: Vec<Finding>,
    pub messages: usize,
    /// How many of the table's types were tried.
    pub types: usize,
}

/// Tries every type of `table`.
pub fn run(table: &Table, examples: &Examples) -> Result<RoundtripSummary> {
    let mut tried = table.try_types("", examples)?;
    let (contract, types) = (&tried.contract, &tried.payload_types);
    let mut valid = covering(&tried);
    tried.with_fitting_content(table, &mut valid)?;
    valid.extend(tried.example_messages.iter().cloned());

    let (mut faults, mut changed, mut messages) = (Faults::new(contract), HashSet::default(), valid.len());
    let tolerant = contract.with_errors_dropped();
    for (index, value) in &valid {
        let ty = &types[*index];
        judge(&mut faults, ty, value, table.try_value(ty.index, value, true)?);
        for (copy, path) in invalid::copies(contract, &ty.shape, value, &mut changed) {
            if tolerant.as_ref().is_some_and(|tolerant| tolerant.accepts(&ty.shape, Form::Read, &copy)) {
                continue;
            }
            messages += 1;
            match table.try_value(ty.index, &copy, false)? {
                TrialResult::Refused { .. } => {}
                result @ TrialResult::Panicked { .. } => judge(&mut faults, ty, &copy, result),
                _ => {
                    let help = "nothing to do if that is meant; a flattened `Option` always hides errors";
                    let fault =
                        Fault::new("reads-invalid", "serde reads what the schema refuses", help, &copy, path);
                    faults.add(ty, Fault { level: Level::Note, ..fault });
                }
            }
        }
    }
    let mut findings = invalid_examples(contract, &tried.examples);
    findings.extend(faults.into_findings());
    // A type whose schema has the wrong JSON type shows that only for the values of the first trials.
    let is_new = |found: &&Finding| {
        let mut of_type =
            findings.iter().filter(|f| f.type_name == found.type_name && f.level == Level::Error);
        !of_type.any(|f| found.rule == NOT_TRIED || (f.rule, &f.path) == (found.rule, &found.path))
    };
    let earlier = tried
        .findings
        .iter()
        .filter(|f| f.level == Level::Error || [NOT_TRIED, ONLY_WRITTEN].contains(&f.rule))
        .filter(is_new);
    findings.extend(earlier.cloned().collect::<Vec<_>>());
    findings.sort_by_key(|finding| finding.level);
    let types = types.len();
    tried.findings = findings;
    let (_, findings) = tried.into_protocol(table)?;
    Ok(RoundtripSummary { findings, messages, types })
}

/// Covers each type on its own, so that a finding lists every method that it reaches.
fn covering(tried: &Tried) -> Vec<(usize, Value)> {
    let read = tried.contract.in_form(Form::Read);
    let (mut samples, mut values) = (Samples::new(&read), Vec::new());
    for (index, ty) in tried.payload_types.iter().enumerate() {
        samples.forget();
        let mut seen = HashSet::default();
        let distinct = samples.covering(&ty.shape).into_iter().filter(|value| seen.insert(value.to_string()));
        values.extend(distinct.map(|value| (index, value)));
    }
    values
}

/// Adds the faults that the trial of a valid `value` shows.
fn judge<'a>(faults: &mut Faults<'a>, ty: &'a PayloadType, value: &Value, result: TrialResult) {
    let json = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
    let fault = |rule, message, help, path| Fault::new(rule, message, help, value, path);
    match result {
        TrialResult::Panicked { error } => {
            faults.add(
                ty,
                fault("panics", "the type panics on this message", "return an error instead", String::new())
                    .saying(&error),
            );
        }
        TrialResult::Refused { path, error } => {
            let help = "if the type checks its own content, give it `#[schemars(example = ..)]` or `examples` in \
                        the config; otherwise state what it reads with `#[schemars(with = \"..\")]`";
            faults.add(
                ty,
                fault("refuses-valid", "serde refuses what the schema allows", help, path).saying(&error),
            );
        }
        TrialResult::NotWritten { error } => {
            let help = "change the type, or mark the variant `#[serde(skip)]`";
            faults.add(
                ty,
                fault("cannot-write", "serde reads this message and cannot write it", help, String::new())
                    .saying(&error),
            );
        }
        TrialResult::OnlyRead { .. } => {}
        TrialResult::Written { written } => _ = faults.add_written(ty, value, &json(&written)),
        TrialResult::NotReadBack { written, path, error } => {
            let (input, value, help) = (
                value,
                &json(&written),
                "a member that is skipped or renamed in one direction needs `default` or `alias` in the other",
            );
            if faults.add_written(ty, input, value) {
                let fault = fault("cannot-read-back", "the type cannot read what it writes", help, path)
                    .saying(&error);
                faults.add(ty, Fault { value, form: Form::Written, ..fault });
            }
        }
    }
}

fn invalid_examples(contract: &Contract, examples: &Examples) -> Vec<Finding> {
    let check = |(name, example): (&String, &Value)| {
        let shape = Shape::Ref(contract.type_named(name)?.clone());
        let mismatch = contract.check(&shape, Form::Read, example).err()?;
        let message =
            format!("an example does not fit the schema, which wants {}", mismatch.wanted(contract));
        Some(Finding {
            type_name: Some(name.clone()),
            path: Some(mismatch.pointer()),
            example: Some(example.clone()),
            help: Some("correct the example".into()),
            ..Finding::new(Level::Error, "example-invalid", message)
        })
    };
    examples
        .iter()
        .flat_map(|(name, values)| values.iter().map(move |value| (name, value)))
        .filter_map(check)
        .collect()
}
