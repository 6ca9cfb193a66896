//! What the exec wrapper of a patched zsh and the sidecar say to each other: one line each way, on a
//! private Unix socket.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::ExecOrigin;

/// A program that a patched zsh is about to start. Bytes that are not UTF-8 are shown as `\xNN`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct WrapperExecRequest {
    /// The file that will run.
    pub file: String,
    /// Its arguments, from the zeroth on.
    pub argv: Vec<String>,
    /// The folder that it will run in.
    pub cwd: String,
    /// Its whole environment, as `NAME=value`. Absent is the command's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub env: Option<Vec<String>>,
    /// What the shell says starts it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<ExecOrigin>,
}

/// The sidecar's answer to the wrapper.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct WrapperExecResponse {
    /// What the wrapper does next.
    pub action: WrapperExecAction,
    /// Why, for the wrapper's error message.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// What the wrapper does with a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum WrapperExecAction {
    /// It becomes the program.
    Run,
    /// It exits with status 126.
    Deny,
}
