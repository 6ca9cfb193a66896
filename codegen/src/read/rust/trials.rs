//! Runs values through the real `Deserialize` and `Serialize` of a crate's types.

use serde::Deserialize;
use serde_json::Value;

use super::{Crate, Table};
use crate::{Error, Result};

/// The result of deserializing a value, serializing it, and deserializing that again.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(tag = "outcome", rename_all = "camelCase")]
pub enum TrialResult {
    /// The type does not read it.
    Refused {
        /// Where, as a JSON pointer.
        path: String,
        error: String,
    },
    /// The type reads it, and fails to write it.
    NotWritten {
        error: String,
    },
    /// The type does not read what it wrote.
    NotReadBack {
        /// The text that it wrote.
        written: String,
        /// Where, as a JSON pointer.
        path: String,
        error: String,
    },
    /// All three steps succeeded.
    Written {
        written: String,
    },
    Panicked {
        error: String,
    },
}

#[cfg(feature = "internals")]
impl Table {
    /// The index among the table's payloads of the type with this Rust path.
    pub fn place_of(&self, rust_name: &str) -> Option<usize> {
        self.payloads.iter().position(|payload| payload.rust_name == rust_name)
    }
}

impl Crate {
    /// The result for each value. A value comes with the index of its type among the table's payloads.
    pub fn try_values(&self, table: &Table, trials: &[(usize, Value)]) -> Result<Vec<TrialResult>> {
        let input = serde_json::to_string(trials).map_err(|error| Error::new(error.to_string()))?;
        self.ask(&["roundtrip", &table.name], &input)
    }
}
