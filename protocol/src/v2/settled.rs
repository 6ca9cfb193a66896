//! What became of each approval, so that every client shows what the server did.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::CommandExecutionRequestApprovalParams;

/// An approval that is no longer open.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct SettledApproval {
    /// What was asked, or would have been without a session approval.
    pub request: CommandExecutionRequestApprovalParams,
    /// What the server did.
    pub outcome: ApprovalOutcome,
    /// How often this happened. Repeated runs on one session approval share an entry.
    pub times: u32,
}

/// What a server did about an approval.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum ApprovalOutcome {
    /// A client accepted it once.
    Accepted,
    /// A client accepted it for the session.
    AcceptedForSession,
    /// Nobody was asked, since it was accepted for the session earlier.
    CoveredBySession,
    /// A client declined it.
    Declined,
    /// It did not run, since its turn was stopped or had ended.
    Cancelled,
}

/// The server has acted on an approval.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalSettledNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// The command that it belongs to.
    pub item_id: String,
    /// An entry of the item's `approvals`. It replaces one with the same `approvalId`.
    pub approval: SettledApproval,
}
