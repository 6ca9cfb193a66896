//! What decides how a program behaves, beyond its file, arguments and folder.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What a person needs to know about a program beyond its file, arguments and folder. Bytes that are not
/// UTF-8 are shown as `\xNN`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ProgramDetails {
    /// How its environment differs from the command's, sorted by name. The shell's own bookkeeping, such as
    /// a `PWD` that names the folder, is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub environment: Vec<EnvironmentChange>,
    /// For a script: the file that interprets it, with links resolved, then the arguments that come before
    /// the script.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub interpreter: Vec<String>,
    /// Those of the program and its interpreters that have changed since they were last approved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed: Vec<String>,
}

/// A variable that a program gets with another value than the command did, or does not get.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct EnvironmentChange {
    /// The variable's name. A variable that the program gets twice is listed twice.
    pub name: String,
    /// Its value for the program. Absent if it was removed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
}
