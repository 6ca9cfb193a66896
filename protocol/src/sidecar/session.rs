//! The start and the end of a session.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The version of the protocol that these types describe.
pub const PROTOCOL_VERSION: u32 = 1;

/// Opens a session.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct InitializeParams {
    /// The host's name for this session.
    pub session_id: String,
}

/// What the sidecar speaks and offers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct InitializeResponse {
    /// The version of this protocol, now 1.
    pub protocol_version: u32,
    /// The optional features that are present.
    pub capabilities: Capabilities,
}

/// The optional features of a sidecar.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Capabilities {
    /// Whether a command can run on a terminal.
    pub interactive_pty: bool,
}

/// Closes the session.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ShutdownParams {
    /// How many milliseconds running commands get to finish before they are ended. Absent is none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grace_ms: Option<u64>,
}

/// The result of a request that only succeeds or fails.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct EmptyResponse {}
