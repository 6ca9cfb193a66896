//! Requests for more than the sandbox gives.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// Asks for access beyond the sandbox.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct PermissionsRequestApprovalParams {
    /// The thread that asks.
    pub thread_id: String,
    /// The turn that waits for the answer.
    pub turn_id: String,
    /// The tool call that wants the access.
    pub item_id: String,
    /// The folder that relative paths start from.
    pub cwd: Option<PathBuf>,
    /// What the access is for, in words for a person.
    pub reason: Option<String>,
    /// The access that is wanted.
    pub permissions: PermissionProfile,
}

/// The access that a client gives.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct PermissionsRequestApprovalResponse {
    /// All, some or none of what was asked for.
    pub permissions: PermissionProfile,
    /// How long it lasts.
    #[serde(default)]
    pub scope: PermissionGrantScope,
}

/// How long granted access lasts.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum PermissionGrantScope {
    /// Until the turn ends.
    #[default]
    Turn,
    /// Until the session ends.
    Session,
}

/// Access beyond the sandbox.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct PermissionProfile {
    /// Access to the network.
    pub network: Option<NetworkPermissions>,
    /// Access to files.
    pub file_system: Option<FileSystemPermissions>,
}

/// Access to the network.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct NetworkPermissions {
    /// Whether commands may open connections.
    pub enabled: Option<bool>,
}

/// Access to files.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileSystemPermissions {
    /// Paths that may be read.
    pub read: Option<Vec<PathBuf>>,
    /// Paths that may be written.
    pub write: Option<Vec<PathBuf>>,
    /// Rules, which can also name patterns and take access away.
    pub entries: Option<Vec<FileSystemEntry>>,
    /// How many folders deep a pattern is followed.
    pub glob_scan_max_depth: Option<u32>,
}

/// One rule about files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileSystemEntry {
    /// The files that it covers.
    pub path: FileSystemPath,
    /// What may be done with them.
    pub access: FileSystemAccessMode,
}

/// The files that a rule covers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileSystemPath {
    /// A file, or a folder with all that is in it.
    Path {
        /// Where it is.
        path: PathBuf,
    },
    /// All that match a pattern.
    GlobPattern {
        /// The pattern, as a glob.
        pattern: String,
    },
    /// A place that the server knows by name, such as its temporary folder.
    Special {
        /// The server's description of the place.
        value: Value,
    },
}

/// What may be done with a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum FileSystemAccessMode {
    /// It may be read.
    Read,
    /// It may be read and written.
    Write,
    /// Neither.
    Deny,
}
