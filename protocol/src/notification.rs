//! Lifecycle notices, in a flat form for storage and in a JSON-RPC form for the wire.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use strum_macros::Display;
use ts_rs::TS;
use uuid::Uuid;
use wiredrift_rpc::RawNotification;

/// A lifecycle notice in its flat form, where the params stand beside `method`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS, Display)]
#[serde(tag = "method", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NotificationMessage {
    /// Something happened to one conversation.
    Conversation(ConversationNotification),
    /// The server has finished its work, and sends nothing more.
    ShutdownComplete,
}

/// Something that happened to one conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ConversationNotification {
    /// The conversation that it happened to.
    pub conversation_id: Uuid,
    /// What happened.
    #[serde(flatten)]
    pub change: ConversationChange,
}

/// A step in the life of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ConversationChange {
    /// It is ready for input.
    Initialized {
        /// The model that answers.
        model: String,
    },
}

impl From<NotificationMessage> for RawNotification {
    fn from(message: NotificationMessage) -> Self {
        let params = match &message {
            NotificationMessage::Conversation(conversation) => Some(json!(conversation)),
            NotificationMessage::ShutdownComplete => None,
        };
        Self { method: message.to_string(), params }
    }
}

impl TryFrom<RawNotification> for NotificationMessage {
    type Error = NotificationError;

    fn try_from(RawNotification { method, params }: RawNotification) -> Result<Self, NotificationError> {
        match method.as_str() {
            "conversation" => serde_json::from_value(params.unwrap_or_default())
                .map(Self::Conversation)
                .map_err(|cause| NotificationError::InvalidParams { method, cause }),
            "shutdown_complete" => Ok(Self::ShutdownComplete),
            _ => Err(NotificationError::UnknownMethod(method)),
        }
    }
}

/// Why a JSON-RPC notification is not a [`NotificationMessage`].
#[derive(Debug)]
pub enum NotificationError {
    /// No variant has this method name.
    UnknownMethod(String),
    /// The method is known, but its params do not fit.
    InvalidParams {
        /// The method's name.
        method: String,
        /// What does not fit.
        cause: serde_json::Error,
    },
}

impl fmt::Display for NotificationError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownMethod(method) => write!(f, "unknown notification method `{method}`"),
            Self::InvalidParams { method, cause } => write!(f, "invalid params of `{method}`: {cause}"),
        }
    }
}

impl std::error::Error for NotificationError {}
