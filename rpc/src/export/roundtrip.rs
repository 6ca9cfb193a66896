//! Runs values through the real `Deserialize` and `Serialize` of a table's types.

use std::{io, panic};

use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::Table;
use crate::Payload;
use crate::error_path;
use crate::payload::without_position;

/// How far a value got on its way in, out and in again.
#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum Outcome {
    Refused { path: String, error: String },
    NotWritten { error: String },
    NotReadBack { written: String, path: String, error: String },
    Written { written: String },
    Panicked { error: String },
}

/// Takes a list of pairs: the place of a payload in the table, and a value for it.
pub fn run(table: &Table, input: &str) -> io::Result<Value> {
    let trials: Vec<(usize, &RawValue)> = serde_json::from_str(input)?;
    // A panic is an outcome, so it is not printed too.
    panic::set_hook(Box::new(|_| {}));
    let outcome = |(place, value): (usize, &RawValue)| {
        let payload = table.payloads.get(place).ok_or_else(|| io::Error::other("the table has changed"))?;
        let outcome = panic::catch_unwind(|| (payload.roundtrip)(value.get())).unwrap_or_else(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let error = formatted.or_else(|| panic.downcast_ref().copied()).unwrap_or_default();
            Outcome::Panicked { error: error.to_owned() }
        });
        Ok(serde_json::to_value(outcome)?)
    };
    trials.into_iter().map(outcome).collect()
}

pub fn through<T: Payload>(text: &str) -> Outcome {
    let read = |text: &str| -> Result<T, _> {
        error_path::deserialize(&mut serde_json::Deserializer::from_str(text), |path, error| (path, error))
    };
    let written = match read(text).map(|value| serde_json::to_string(&value)) {
        Ok(Ok(written)) => written,
        Ok(Err(error)) => return Outcome::NotWritten { error: error.to_string() },
        Err((path, error)) => return Outcome::Refused { path, error: without_position(&error) },
    };
    match read(&written) {
        Ok(_) => Outcome::Written { written },
        Err((path, error)) => Outcome::NotReadBack { written, path, error: without_position(&error) },
    }
}
