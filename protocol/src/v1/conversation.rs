//! Starting, continuing and copying conversations.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

use crate::{AskForApproval, EventMsg, SandboxMode};

/// The settings of a new conversation. The server chooses those that are left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct NewConversationParams {
    /// The model to use.
    pub model: Option<String>,
    /// The folder that commands start in.
    pub cwd: Option<PathBuf>,
    /// When to ask.
    pub approval_policy: Option<AskForApproval>,
    /// What commands may touch.
    pub sandbox: Option<SandboxMode>,
}

/// A conversation that is ready for input.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct NewConversationResponse {
    /// Names the conversation in later messages.
    pub conversation_id: Uuid,
    /// The model that answers.
    pub model: String,
}

/// Input that starts a turn.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct SendUserMessageParams {
    /// The conversation to add to.
    pub conversation_id: Uuid,
    /// The parts of the message.
    pub items: Vec<InputItem>,
}

/// One part of a user's message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", content = "data", rename_all = "camelCase")]
pub enum InputItem {
    /// Words.
    Text {
        /// What the user wrote.
        text: String,
    },
}

/// The message was taken, and its turn has started.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct SendUserMessageResponse {}

/// Picks up an earlier conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResumeConversationParams {
    /// The conversation to continue.
    pub conversation_id: Uuid,
}

/// A conversation that was picked up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ResumeConversationResponse {
    /// Names the conversation in later messages.
    pub conversation_id: Uuid,
    /// The model that answers.
    pub model: String,
    /// What has happened so far, oldest first.
    pub initial_messages: Option<Vec<EventMsg>>,
}

/// Starts a new conversation from the history of another.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ForkConversationParams {
    /// The conversation to copy. It does not change.
    pub conversation_id: Uuid,
}

/// The copy of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ForkConversationResponse {
    /// The id of the copy.
    pub conversation_id: Uuid,
    /// The model that answers.
    pub model: String,
    /// The history that the copy starts with, oldest first.
    pub initial_messages: Option<Vec<EventMsg>>,
}

/// The state that a conversation starts or continues from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct SessionConfiguredNotification {
    /// The conversation's id.
    pub session_id: Uuid,
    /// The model that answers.
    pub model: String,
    /// What has happened so far, oldest first. A new conversation has none.
    pub initial_messages: Option<Vec<EventMsg>>,
}
