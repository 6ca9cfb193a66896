//! What a host asks of a command.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A command to run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecStartParams {
    /// The host's name for the command. No running command may have the same.
    pub exec_id: String,
    /// The program and its arguments; a first word of `zsh` means the sidecar's shell. This program
    /// is not asked about, but all that it starts is.
    pub command: Vec<String>,
    /// The folder to run in.
    pub cwd: String,
    /// The whole environment. Absent is empty: nothing comes from the sidecar's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env: Option<BTreeMap<String, String>>,
    /// Comes back as the `reason` of each of the command's approvals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval_reason: Option<String>,
    /// Keeps standard input open for `zsh/execStdin`. Otherwise it is empty, except on a terminal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stdin: Option<bool>,
    /// Runs the command on a terminal of this size. All its output then counts as standard output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pty: Option<PtySize>,
    /// Kills the command after this many milliseconds, waits for approval included.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
    /// Lets zsh's startup files start programs unasked. It takes effect only for `zsh -c` under the
    /// seccomp gate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trust_startup_files: Option<bool>,
}

/// The size of a terminal, in characters.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct PtySize {
    /// The width.
    pub cols: u16,
    /// The height.
    pub rows: u16,
}

/// Input for a command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecStdinParams {
    /// The id that the command was started with.
    pub exec_id: String,
    /// The bytes, in standard Base64. May be empty.
    pub chunk_base64: String,
    /// Ends the input after these bytes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub close: Option<bool>,
}

/// A new size for a command's terminal.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecResizeParams {
    /// The id that the command was started with.
    pub exec_id: String,
    /// The width, in characters.
    pub cols: u16,
    /// The height, in characters.
    pub rows: u16,
}

/// The command to interrupt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecInterruptParams {
    /// The id that the command was started with.
    pub exec_id: String,
}
