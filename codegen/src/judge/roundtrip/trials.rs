//! The values to try.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::places;
use crate::contract::{Contract, Form};
use crate::read::rust::{TriedType, TriedTypes};
use crate::values::Samples;

/// One value for one type.
pub struct Trial<'a> {
    pub subject: &'a TriedType,
    pub value: Value,
    pub expectation: Expectation,
}

/// What serde should do with a value.
pub enum Expectation {
    /// Read it.
    Read,
    /// It is made up in place of an example, so it may fail a check that no schema can state.
    MayBeRead,
    /// Refuse it, for what is at this JSON pointer.
    Refused(String),
}

/// Covers each type on its own, so that a finding lists every method that it reaches.
pub fn plan<'a>(subjects: &'a TriedTypes, narrowed: &TriedTypes) -> Vec<Trial<'a>> {
    let read = subjects.contract.in_form(Form::Read);
    let (mut made_up, mut with_examples) = (Samples::new(&read), Samples::new(&narrowed.contract));
    let (mut trials, mut spoilt) = (Vec::new(), HashSet::new());
    for (subject, twin) in subjects.types.iter().zip(&narrowed.types) {
        let trial = |value, expectation| Trial { subject, value, expectation };
        made_up.forget();
        with_examples.forget();
        let mut seen = HashSet::new();
        for value in
            with_examples.covering(&twin.shape).into_iter().filter(|value| seen.insert(value.to_string()))
        {
            let wrong = spoil(&subjects.contract, subject, &value, &mut spoilt);
            trials.push(trial(value, Expectation::Read));
            trials.extend(wrong.into_iter().map(|(value, path)| trial(value, Expectation::Refused(path))));
        }
        let others =
            made_up.covering(&subject.shape).into_iter().filter(|value| seen.insert(value.to_string()));
        trials.extend(others.map(|value| trial(value, Expectation::MayBeRead)));
    }
    trials
}

/// Copies of `value` that the schema refuses for one change each, at places that are not `spoilt` yet.
fn spoil<'a>(
    contract: &'a Contract,
    subject: &'a TriedType,
    value: &Value,
    spoilt: &mut HashSet<places::Kind<'a>>,
) -> Vec<(Value, String)> {
    let mut copies = Vec::new();
    places::visit(contract, &subject.shape, Form::Read, value, &mut |spot, path| {
        if spoilt.insert(spot.kind()) {
            let changes = [None, Some(json!("wiredrift")), Some(json!(true))];
            let changed = changes.into_iter().filter_map(|change| changed(value, path, change));
            let refused = changed.filter(|copy| !contract.accepts(&subject.shape, Form::Read, copy));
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
            copy.pointer_mut(outer)?.as_object_mut()?.shift_remove(&places::unescaped(name));
        }
    }
    Some(copy)
}
