//! Server requests that want information from the client, and not a decision.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// Puts questions to the user.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolRequestUserInputParams {
    /// The thread that asks.
    pub thread_id: String,
    /// The turn that waits for the answer.
    pub turn_id: String,
    /// The tool call that asks.
    pub item_id: String,
    /// The questions, in the order to show them.
    pub questions: Vec<ToolRequestUserInputQuestion>,
}

/// One question for the user.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolRequestUserInputQuestion {
    /// The key of its answer.
    pub id: String,
    /// A label of a word or two.
    pub header: String,
    /// The question in full.
    pub question: String,
    /// Whether the user may write an answer that is not among the options.
    #[serde(default)]
    pub is_other: bool,
    /// Whether to hide the answer while it is typed.
    #[serde(default)]
    pub is_secret: bool,
    /// Answers to choose from.
    pub options: Option<Vec<ToolRequestUserInputOption>>,
}

/// An answer that the user can choose.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolRequestUserInputOption {
    /// The answer itself.
    pub label: String,
    /// What choosing it means.
    pub description: String,
}

/// What the user answered.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolRequestUserInputResponse {
    /// The answer to each question, by the question's id.
    pub answers: BTreeMap<String, ToolRequestUserInputAnswer>,
}

/// The answer to one question.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ToolRequestUserInputAnswer {
    /// The labels that were chosen, or the text that was written.
    pub answers: Vec<String>,
}

/// Calls a tool that the client provides.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct DynamicToolCallParams {
    /// The thread that asks.
    pub thread_id: String,
    /// The turn that waits for the answer.
    pub turn_id: String,
    /// The id of this call.
    pub call_id: String,
    /// The group that the tool is in.
    pub namespace: Option<String>,
    /// The tool's name.
    pub tool: String,
    /// Its input, in the shape that the tool declared.
    pub arguments: Value,
}

/// What a client's tool gave.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct DynamicToolCallResponse {
    /// The output, for the model to read.
    pub content_items: Vec<DynamicToolCallOutputContentItem>,
    /// Whether the tool did its job.
    pub success: bool,
}

/// One part of a tool's output.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum DynamicToolCallOutputContentItem {
    /// Words.
    InputText {
        /// What the tool wrote.
        text: String,
    },
    /// A picture.
    #[serde(rename_all = "camelCase")]
    InputImage {
        /// Its address, which may be a `data:` URL.
        image_url: String,
    },
}

/// Passes on an MCP server's question to the user.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpServerElicitationRequestParams {
    /// The thread that uses the MCP server.
    pub thread_id: String,
    /// The turn that waits for the answer, if the question came during one.
    pub turn_id: Option<String>,
    /// The MCP server that asks.
    pub server_name: String,
    /// How to answer: `form` by filling in `requestedSchema`, `url` by visiting `url`. Servers add modes of
    /// their own.
    pub mode: String,
    /// The question, in words for a person.
    pub message: Option<String>,
    /// The JSON Schema of the form.
    pub requested_schema: Option<Value>,
    /// The page to visit.
    pub url: Option<String>,
    /// The MCP server's id for a visit to that page.
    pub elicitation_id: Option<String>,
}

/// The user's answer to an MCP server.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct McpServerElicitationRequestResponse {
    /// What the user did.
    pub action: McpServerElicitationAction,
    /// The filled-in form, if it was accepted.
    pub content: Option<Value>,
}

/// What the user did with an MCP server's question.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum McpServerElicitationAction {
    /// Answered it.
    Accept,
    /// Refused to answer.
    Decline,
    /// Dismissed it without choosing.
    Cancel,
}

/// Asks what time it is for the client.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct CurrentTimeReadParams {
    /// The thread that wants to know.
    pub thread_id: Option<String>,
}

/// The client's time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct CurrentTimeReadResponse {
    /// Now, in Unix seconds.
    pub current_time_at: i64,
}
