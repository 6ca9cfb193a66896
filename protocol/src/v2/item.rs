//! Items: the messages, commands and patches that make up a turn.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use super::{CommandExecutionItem, FileChangeItem, UserInput};

/// One thing that was said or done in a turn.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ThreadItem {
    /// What the user said.
    UserMessage(UserMessageItem),
    /// What the agent said.
    AgentMessage(TextItem),
    /// What the agent proposes to do.
    Plan(TextItem),
    /// A command, with all programs under it.
    CommandExecution(CommandExecutionItem),
    /// A patch.
    FileChange(FileChangeItem),
    /// An item of any other type, kept whole.
    #[serde(untagged)]
    Unknown(UnknownItem),
}

const KNOWN_TYPES: [&str; 5] = ["userMessage", "agentMessage", "plan", "commandExecution", "fileChange"];

impl ThreadItem {
    /// The id that deltas and approvals name this item by.
    pub fn id(&self) -> &str {
        match self {
            Self::UserMessage(UserMessageItem { id, .. })
            | Self::AgentMessage(TextItem { id, .. })
            | Self::Plan(TextItem { id, .. })
            | Self::CommandExecution(CommandExecutionItem { id, .. })
            | Self::FileChange(FileChangeItem { id, .. })
            | Self::Unknown(UnknownItem { id, .. }) => id,
        }
    }
}

// Derived, this would take a malformed item of a known type for an unknown one.
impl<'de> Deserialize<'de> for ThreadItem {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let item = Value::deserialize(deserializer)?;
        match item["type"].as_str() {
            Some("userMessage") => serde_json::from_value(item).map(Self::UserMessage),
            Some("agentMessage") => serde_json::from_value(item).map(Self::AgentMessage),
            Some("plan") => serde_json::from_value(item).map(Self::Plan),
            Some("commandExecution") => serde_json::from_value(item).map(Self::CommandExecution),
            Some("fileChange") => serde_json::from_value(item).map(Self::FileChange),
            _ => serde_json::from_value(item).map(Self::Unknown),
        }
        .map_err(serde::de::Error::custom)
    }
}

/// A message from the user.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct UserMessageItem {
    /// The item's id.
    pub id: String,
    /// The parts of the message.
    pub content: Vec<UserInput>,
}

/// Text from the agent, which arrives in deltas.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct TextItem {
    /// The item's id.
    pub id: String,
    /// The text so far. It is whole in `item/completed`.
    pub text: String,
}

/// An item that has no part in the approval flow.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct UnknownItem {
    /// The item's type, which is none of the known ones.
    #[serde(rename = "type")]
    #[ts(type = r#""unknown""#)]
    #[schemars(extend("not" = { "enum": KNOWN_TYPES }))]
    pub kind: String,
    /// The item's id.
    pub id: String,
    /// Its other members, as they came.
    #[serde(flatten)]
    #[ts(skip)]
    pub members: BTreeMap<String, Value>,
}

/// An item has begun.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ItemStartedNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// The item so far.
    pub item: ThreadItem,
}

/// An item has reached its final state.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ItemCompletedNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// The whole item, which replaces what its deltas built up.
    pub item: ThreadItem,
}

/// More of the agent's message.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct AgentMessageDeltaNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// The item that grows.
    pub item_id: String,
    /// The text to append.
    pub delta: String,
}

/// More of the agent's plan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct PlanDeltaNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// The item that grows.
    pub item_id: String,
    /// The text to append.
    pub delta: String,
}

/// More of a command's standard output or standard error.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct CommandExecutionOutputDeltaNotification {
    /// The thread that it belongs to.
    pub thread_id: String,
    /// The turn that it belongs to.
    pub turn_id: String,
    /// The item that grows.
    pub item_id: String,
    /// The text to append.
    pub delta: String,
    /// Present if output was left out just before `delta`: the number of line ends in it. Only a client that
    /// set `coalesceOutput` gets this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub omitted_lines: Option<u64>,
}
