//! Turns: one input from the user, and all that the agent does about it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::ThreadItem;

/// One input from the user, and all that the agent does about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    /// Names the turn in other messages.
    pub id: String,
    /// What it has produced. Outside `thread/resume` this may be partial, so follow the `item/*`
    /// notifications.
    pub items: Vec<ThreadItem>,
    /// Whether it runs, or how it ended.
    pub status: TurnStatus,
    /// What went wrong if it failed, or why the server itself interrupted it.
    pub error: Option<TurnError>,
}

/// Whether a turn runs, or how it ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum TurnStatus {
    /// It is running.
    InProgress,
    /// It ran to its end.
    Completed,
    /// The user stopped it.
    Interrupted,
    /// The server could not finish it.
    Failed,
}

/// Why a turn failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnError {
    /// The cause, in words for a person.
    pub message: String,
}

/// One part of a user's message.
#[wiredrift_rpc::wire]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum UserInput {
    /// Words.
    Text {
        /// What the user wrote.
        text: String,
    },
    /// Anything else, such as a picture. Its members are dropped.
    #[serde(other)]
    Unknown,
}

/// Input that starts a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnStartParams {
    /// The thread to add to.
    pub thread_id: String,
    /// The parts of the message.
    pub input: Vec<UserInput>,
}

/// A turn that has begun. `turn/completed` reports its end.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnStartResponse {
    /// The new turn.
    pub turn: Turn,
}

/// Stops a running turn, and denies its open approvals.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnInterruptParams {
    /// The thread that runs the turn.
    pub thread_id: String,
    /// The turn to stop.
    pub turn_id: String,
}

/// The turn is being stopped. `turn/completed` reports its end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct TurnInterruptResponse {}

/// A turn has begun.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnStartedNotification {
    /// The thread that runs the turn.
    pub thread_id: String,
    /// The new turn.
    pub turn: Turn,
}

/// A turn has ended. Its open requests need no answer any more.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnCompletedNotification {
    /// The thread that ran the turn.
    pub thread_id: String,
    /// The turn, with its final status.
    pub turn: Turn,
}

/// The agent has changed its list of steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnPlanUpdatedNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// Why the list changed.
    pub explanation: Option<String>,
    /// The whole list, which replaces the last one.
    pub plan: Vec<TurnPlanStep>,
}

/// One entry in the agent's list of steps.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnPlanStep {
    /// What is to be done.
    pub step: String,
    /// How far it is.
    pub status: TurnPlanStepStatus,
}

/// How far a step is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum TurnPlanStepStatus {
    /// Not begun.
    Pending,
    /// Being worked on.
    InProgress,
    /// Done.
    Completed,
}

/// A turn has changed more files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TurnDiffUpdatedNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// All of the turn's changes so far, as one unified diff.
    pub diff: String,
}
