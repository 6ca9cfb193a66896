//! The exchange that opens every connection.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Introduces the client. It is the first request on a connection.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct InitializeParams {
    /// Who is connecting.
    pub client_info: ClientInfo,
    /// What the client opts in to or out of.
    pub capabilities: Option<InitializeCapabilities>,
}

/// Names a client program.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ClientInfo {
    /// A short identifier, such as a package name.
    pub name: String,
    /// The name to show to people.
    pub title: Option<String>,
    /// The program's own version.
    pub version: String,
}

/// A client's choices for its connection.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct InitializeCapabilities {
    /// Whether the client takes methods and members that may still change.
    #[serde(default)]
    pub experimental_api: bool,
    /// The notifications that the server should not send, by method name.
    pub opt_out_notification_methods: Option<Vec<String>>,
    /// Whether the server may merge a command's output deltas, and leave out the older part of a flood.
    /// For a client that only displays output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub coalesce_output: Option<bool>,
}

/// Introduces the server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct InitializeResponse {
    /// The server's name and version.
    pub user_agent: String,
}
