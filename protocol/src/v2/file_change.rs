//! Patches, and their approval.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A patch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileChangeItem {
    /// The item's id.
    pub id: String,
    /// One entry for each file.
    pub changes: Vec<FileUpdateChange>,
    /// Whether it was applied.
    pub status: PatchApplyStatus,
}

/// What a patch does to one file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileUpdateChange {
    /// The file.
    pub path: PathBuf,
    /// Whether it is created, removed or edited.
    pub kind: PatchChangeKind,
    /// The change, for display.
    pub diff: String,
}

/// Whether a file is created, removed or edited.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum PatchChangeKind {
    /// It is created.
    Add,
    /// It is removed.
    Delete,
    /// It is edited.
    Update {
        /// Its new place, if it also moves.
        move_path: Option<PathBuf>,
    },
}

/// Whether a patch was applied.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum PatchApplyStatus {
    /// It is being applied, or waits for approval.
    InProgress,
    /// It was applied.
    Completed,
    /// It could not be applied.
    Failed,
    /// It was refused.
    Declined,
}

/// Asks whether files may be changed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileChangeRequestApprovalParams {
    /// The thread that asks.
    pub thread_id: String,
    /// The turn that waits for the answer.
    pub turn_id: String,
    /// The item that lists the changes.
    pub item_id: String,
    /// Why approval is needed, in words for a person.
    pub reason: Option<String>,
    /// A folder that the agent wants to write under for the rest of the session.
    pub grant_root: Option<PathBuf>,
}

/// A client's answer about a patch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct FileChangeRequestApprovalResponse {
    /// Whether it may be applied.
    pub decision: FileChangeApprovalDecision,
}

/// Whether a patch may be applied.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum FileChangeApprovalDecision {
    /// Apply it.
    Accept,
    /// Apply it, and do not ask about the same files again in this session.
    AcceptForSession,
    /// Do not apply it, but carry on with the turn.
    Decline,
    /// Do not apply it, and end the turn.
    Cancel,
}
