//! What the sidecar reports about a command.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The command that is now running.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecStartedEvent {
    /// The id that the command was started with.
    pub exec_id: String,
}

/// A piece of a command's output.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecOutputEvent {
    /// The id that the command was started with.
    pub exec_id: String,
    /// The bytes, in standard Base64. A piece may end in the middle of a line or a character.
    pub chunk_base64: String,
}

/// How a command ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecExitedEvent {
    /// The id that the command was started with.
    pub exec_id: String,
    /// The exit status, or -1 after a signal.
    pub exit_code: i32,
    /// The number of the signal that ended it, in decimal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signal: Option<String>,
    /// True if it was killed because `timeoutMs` had passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timed_out: Option<bool>,
}
