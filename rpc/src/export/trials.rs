//! Runs values through the real `Deserialize` and `Serialize` of a table's types.

use std::io::{self, Write};
use std::panic;

use serde::Serialize;
use serde_json::value::RawValue;

use super::{LINE_START, Table};
use crate::Payload;
use crate::error_path;
use crate::payload::without_position;

/// How far a value got on its way in, out and, if asked, in again.
#[derive(Serialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum TrialResult {
    Refused { path: String, error: String },
    NotWritten { error: String },
    NotReadBack { written: String, path: String, error: String },
    Written { written: String },
    Panicked { error: String },
}

/// Answers each line of standard input: a table's name, the index of a payload, whether to read back, and a value.
pub fn serve(tables: &[(&str, Table)]) -> io::Result<()> {
    // A panic is a result, so it is not printed too.
    panic::set_hook(Box::new(|_| {}));
    for line in io::stdin().lines() {
        let line = line?;
        let (name, index, reads_back, value): (String, usize, bool, &RawValue) = serde_json::from_str(&line)?;
        let table = tables.iter().find(|(candidate, _)| *candidate == name);
        let payload = table.and_then(|(_, table)| table.payloads.get(index));
        let payload = payload.ok_or_else(|| io::Error::other("there is no such payload"))?;
        let result =
            panic::catch_unwind(|| (payload.try_value)(value.get(), reads_back)).unwrap_or_else(|panic| {
                let formatted = panic.downcast_ref::<String>().map(String::as_str);
                let error = formatted.or_else(|| panic.downcast_ref().copied()).unwrap_or_default();
                TrialResult::Panicked { error: error.to_owned() }
            });
        io::stdout().write_all(format!("\n{LINE_START}{}\n", serde_json::to_string(&result)?).as_bytes())?;
    }
    Ok(())
}

pub fn try_value<T: Payload>(text: &str, reads_back: bool) -> TrialResult {
    let read = |text: &str| -> Result<T, _> {
        error_path::deserialize(&mut serde_json::Deserializer::from_str(text), |path, error| (path, error))
    };
    let written = match read(text).map(|value| serde_json::to_string(&value)) {
        Ok(Ok(written)) => written,
        Ok(Err(error)) => return TrialResult::NotWritten { error: error.to_string() },
        Err((path, error)) => return TrialResult::Refused { path, error: without_position(&error) },
    };
    match reads_back.then(|| read(&written).err()).flatten() {
        None => TrialResult::Written { written },
        Some((path, error)) => TrialResult::NotReadBack { written, path, error: without_position(&error) },
    }
}
