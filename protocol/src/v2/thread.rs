//! Threads: the conversations of v2.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Turn;
use crate::{AskForApproval, SandboxMode};

/// A conversation between a user and the agent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    /// Names the thread in other messages.
    pub id: String,
    /// The first thing that the user said, or nothing yet.
    pub preview: String,
    /// The folder that commands start in.
    pub cwd: PathBuf,
    /// When it was started, in Unix seconds.
    pub created_at: i64,
    /// What it is doing. Older servers do not say.
    pub status: Option<ThreadStatus>,
    /// Its turns, oldest first. Only the result of `thread/resume` fills this.
    pub turns: Vec<Turn>,
}

/// What a thread is doing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ThreadStatus {
    /// It is stored, and must be resumed before use.
    NotLoaded,
    /// It waits for input.
    Idle,
    /// The server cannot go on with it.
    SystemError,
    /// A turn is running.
    #[serde(rename_all = "camelCase")]
    Active {
        /// What the turn waits for, if anything.
        active_flags: Vec<ThreadActiveFlag>,
    },
}

/// What a running turn waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum ThreadActiveFlag {
    /// A decision.
    WaitingOnApproval,
    /// The answer to a question.
    WaitingOnUserInput,
}

/// The settings of a new thread. The server chooses those that are left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadStartParams {
    /// The model to use.
    pub model: Option<String>,
    /// The folder that commands start in.
    pub cwd: Option<PathBuf>,
    /// When to ask.
    pub approval_policy: Option<AskForApproval>,
    /// What commands may touch.
    pub sandbox: Option<SandboxMode>,
}

/// A thread that is ready for input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadStartResponse {
    /// The new thread.
    pub thread: Thread,
}

/// Joins an existing thread. Requests that still wait for an answer are sent again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadResumeParams {
    /// The thread to join.
    pub thread_id: String,
}

/// A thread that was joined.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadResumeResponse {
    /// The thread, with its turns so far.
    pub thread: Thread,
}

/// A thread now exists.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadStartedNotification {
    /// The new thread.
    pub thread: Thread,
}

/// A thread is doing something else.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadStatusChangedNotification {
    /// The thread that changed.
    pub thread_id: String,
    /// What it does now.
    pub status: ThreadStatus,
}

/// The model has used more tokens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadTokenUsageUpdatedNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// The new counts.
    pub token_usage: ThreadTokenUsage,
}

/// How many tokens a thread has used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ThreadTokenUsage {
    /// Over the whole thread.
    pub total: TokenUsageBreakdown,
    /// In the latest call to the model.
    pub last: TokenUsageBreakdown,
    /// How many tokens the model can hold at once, if that is known.
    pub model_context_window: Option<i64>,
}

/// Token counts by kind.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TokenUsageBreakdown {
    /// Input and output together.
    pub total_tokens: i64,
    /// Sent to the model.
    pub input_tokens: i64,
    /// The part of the input that came from a cache.
    pub cached_input_tokens: i64,
    /// Written by the model.
    pub output_tokens: i64,
    /// The part of the output that was reasoning.
    pub reasoning_output_tokens: i64,
}

/// A thread's history was summarised to make room.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ContextCompactedNotification {
    /// The thread whose history shrank.
    pub thread_id: String,
    /// The turn in which it happened.
    pub turn_id: String,
}
