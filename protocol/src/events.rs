//! What the agent's core reports. A conversation's history is a list of these events.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use uuid::Uuid;

use crate::{NetworkApprovalContext, ParsedCommand, ProgramDetails};

/// Something that happened in a conversation.
#[wiredrift_rpc::wire]
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EventMsg {
    /// The conversation is ready for input.
    SessionConfigured(SessionConfiguredEvent),
    /// A command, or a program under it, waits for a decision.
    ExecApprovalRequest(ExecApprovalRequestEvent),
    /// A command has started.
    ExecCommandBegin(ExecCommandBeginEvent),
    /// A command has ended.
    ExecCommandEnd(ExecCommandEndEvent),
    /// An event that has no part in the approval flow. Its members are dropped.
    #[serde(other)]
    Unknown,
}

/// The settings that a conversation starts with.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct SessionConfiguredEvent {
    /// The conversation's id.
    pub session_id: Uuid,
    /// The model that answers.
    pub model: String,
    /// The folder that commands start in.
    pub cwd: PathBuf,
}

/// Asks whether a command, or one program under it, may run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ExecApprovalRequestEvent {
    /// The command that this belongs to. All programs under one command share it.
    pub call_id: String,
    /// What the decision must name: `call_id` for the whole command, or a fresh UUID for one program.
    pub approval_id: String,
    /// The turn that runs the command. Empty in events that were stored without one.
    #[serde(default)]
    pub turn_id: String,
    /// The arguments, the first of which is the name that the program is called by.
    pub command: Vec<String>,
    /// The file that will run. Show this, since the first argument can be anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub program: Option<PathBuf>,
    /// The program's environment and interpreter, and whether it has changed. Show these too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<ProgramDetails>,
    /// The folder that it will run in.
    pub cwd: PathBuf,
    /// Why approval is needed, in words for a person.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The connection that was blocked, if that is the cause.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub network_approval_context: Option<NetworkApprovalContext>,
    /// Leading arguments that could be allowed from now on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposed_execpolicy_amendment: Option<Vec<String>>,
    /// A guess at what the command does, for display.
    pub parsed_cmd: Vec<ParsedCommand>,
}

impl ExecApprovalRequestEvent {
    /// Whether this asks about one program under a command, and not about the command as a whole.
    pub fn is_subcommand(&self) -> bool {
        self.approval_id != self.call_id
    }
}

/// The start of a command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ExecCommandBeginEvent {
    /// Ties this to the command's approvals and to its end.
    pub call_id: String,
    /// The turn that runs the command.
    pub turn_id: String,
    /// The command's arguments.
    pub command: Vec<String>,
    /// The folder that it starts in.
    pub cwd: PathBuf,
    /// A guess at what the command does, for display.
    pub parsed_cmd: Vec<ParsedCommand>,
}

/// The end of a command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct ExecCommandEndEvent {
    /// Ties this to the command's start.
    pub call_id: String,
    /// The turn that ran the command.
    pub turn_id: String,
    /// Standard output and standard error, in the order that they came.
    #[serde(default)]
    pub aggregated_output: String,
    /// The exit status, or -1 after a signal.
    pub exit_code: i32,
}
