//! The values to try.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::locations;
use crate::contract::{Contract, Form};
use crate::read::rust::{TriedType, TriedTypes};
use crate::values::Samples;

pub struct Trial<'a> {
    pub tried_type: &'a TriedType,
    pub value: Value,
    pub expectation: Expectation,
}

pub enum Expectation {
    /// Read it.
    Read,
    /// It is made up in place of an example, so it may fail a check that no schema can state.
    MayBeRead,
    /// Refuse it, because of the value at this JSON pointer.
    Refused(String),
}

/// Covers each type on its own, so that a finding lists every method that it reaches.
pub fn plan<'a>(tried_types: &'a TriedTypes, narrowed: &TriedTypes) -> Vec<Trial<'a>> {
    let read = tried_types.contract.in_form(Form::Read);
    let (mut made_up, mut with_examples) = (Samples::new(&read), Samples::new(&narrowed.contract));
    let (mut trials, mut mutated) = (Vec::new(), HashSet::new());
    for (tried_type, narrowed_type) in tried_types.types.iter().zip(&narrowed.types) {
        let trial = |value, expectation| Trial { tried_type, value, expectation };
        made_up.forget();
        with_examples.forget();
        let mut seen = HashSet::new();
        for value in with_examples
            .covering(&narrowed_type.shape)
            .into_iter()
            .filter(|value| seen.insert(value.to_string()))
        {
            let wrong = invalid_copies(&tried_types.contract, tried_type, &value, &mut mutated);
            trials.push(trial(value, Expectation::Read));
            trials.extend(wrong.into_iter().map(|(value, path)| trial(value, Expectation::Refused(path))));
        }
        let others =
            made_up.covering(&tried_type.shape).into_iter().filter(|value| seen.insert(value.to_string()));
        trials.extend(others.map(|value| trial(value, Expectation::MayBeRead)));
    }
    trials
}

/// Invalid copies of `value` with one change each, at locations that are not in `mutated` yet.
fn invalid_copies<'a>(
    contract: &'a Contract,
    tried_type: &'a TriedType,
    value: &Value,
    mutated: &mut HashSet<locations::LocationKey<'a>>,
) -> Vec<(Value, String)> {
    let mut copies = Vec::new();
    locations::visit(contract, &tried_type.shape, Form::Read, value, &mut |location, path| {
        if mutated.insert(location.key()) {
            let changes = [None, Some(json!("wiredrift")), Some(json!(true))];
            let changed = changes.into_iter().filter_map(|change| changed(value, path, change));
            let refused = changed.filter(|copy| !contract.accepts(&tried_type.shape, Form::Read, copy));
            copies.extend(refused.map(|copy| (copy, path.to_owned())));
        }
    });
    copies
}

/// `value` with `new` at `path`, or without that member.
fn changed(value: &Value, path: &str, new: Option<Value>) -> Option<Value> {
    let mut copy = value.clone();
    match new {
        Some(new) => *copy.pointer_mut(path)? = new,
        None => {
            let (outer, name) = path.rsplit_once('/')?;
            copy.pointer_mut(outer)?.as_object_mut()?.shift_remove(&locations::unescaped(name));
        }
    }
    Some(copy)
}
