//! What a server asks a v1 client.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

use crate::{FileChange, ParsedCommand, ReviewDecision};

/// Asks whether a command, or one program under it, may run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecCommandApprovalParams {
    /// The conversation that asks.
    pub conversation_id: Uuid,
    /// The approval's id, which differs for each program under one command.
    pub call_id: String,
    /// The arguments, the first of which is the name that the program is called by.
    pub command: Vec<String>,
    /// The folder that it will run in.
    pub cwd: PathBuf,
    /// Why approval is needed, in words for a person.
    pub reason: Option<String>,
    /// A guess at what the command does, for display.
    pub parsed_cmd: Vec<ParsedCommand>,
}

/// A v1 client's answer about a command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecCommandApprovalResponse {
    /// Whether it may run.
    pub decision: ReviewDecision,
}

/// Asks whether files may be changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ApplyPatchApprovalParams {
    /// The conversation that asks.
    pub conversation_id: Uuid,
    /// The patch's id.
    pub call_id: String,
    /// The change to each file, by its path.
    pub file_changes: BTreeMap<PathBuf, FileChange>,
    /// Why approval is needed, in words for a person.
    pub reason: Option<String>,
    /// A folder that the agent wants to write under for the rest of the session.
    pub grant_root: Option<PathBuf>,
}

/// A v1 client's answer about a patch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ApplyPatchApprovalResponse {
    /// Whether it may be applied.
    pub decision: ReviewDecision,
}
