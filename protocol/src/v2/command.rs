//! Commands, and the approval of each program under them.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::SettledApproval;
use crate::{ParsedCommand, ProgramDetails, ReviewDecision};

/// A command, with all programs under it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct CommandExecutionItem {
    /// The item's id.
    pub id: String,
    /// The command line, quoted for a shell.
    pub command: String,
    /// The folder that it starts in.
    pub cwd: PathBuf,
    /// Whether it runs, or how it ended.
    pub status: CommandExecutionStatus,
    /// A guess at what it does, for display.
    pub command_actions: Vec<CommandAction>,
    /// Standard output and standard error, in the order that they came.
    pub aggregated_output: Option<String>,
    /// The exit status once it has ended, or -1 after a signal.
    pub exit_code: Option<i32>,
    /// How long it took, in milliseconds.
    pub duration_ms: Option<i64>,
    /// Present if `aggregatedOutput` lacks its start: the number of lines that are left out. Its first line
    /// is then a note that says so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub omitted_lines: Option<u64>,
    /// What became of its approvals so far, oldest first. Not every server says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approvals: Option<Vec<SettledApproval>>,
}

/// Whether a command runs, or how it ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum CommandExecutionStatus {
    /// It is running, or waits for approval.
    InProgress,
    /// It ended with status 0.
    Completed,
    /// It ended in any other way.
    Failed,
    /// It was refused as a whole, and never ran.
    Declined,
}

/// A guess at what one part of a command line does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum CommandAction {
    /// It reads a file.
    Read {
        /// That part of the command line.
        command: String,
        /// The file's name.
        name: String,
        /// Where the file is.
        path: PathBuf,
    },
    /// It lists a folder.
    ListFiles {
        /// That part of the command line.
        command: String,
        /// The folder, if the command names one.
        path: Option<String>,
    },
    /// It searches files.
    Search {
        /// That part of the command line.
        command: String,
        /// What it looks for.
        query: Option<String>,
        /// Where it looks.
        path: Option<String>,
    },
    /// Nothing is known about it.
    Unknown {
        /// That part of the command line.
        command: String,
    },
}

impl From<ParsedCommand> for CommandAction {
    fn from(parsed: ParsedCommand) -> Self {
        match parsed {
            ParsedCommand::Read { cmd, name, path } => Self::Read { command: cmd, name, path },
            ParsedCommand::ListFiles { cmd, path } => Self::ListFiles { command: cmd, path },
            ParsedCommand::Search { cmd, query, path } => Self::Search { command: cmd, query, path },
            ParsedCommand::Unknown { cmd } => Self::Unknown { command: cmd },
        }
    }
}

/// Asks whether a command, or one program under it, may run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct CommandExecutionRequestApprovalParams {
    /// The thread that asks.
    pub thread_id: String,
    /// The turn that waits for the answer.
    pub turn_id: String,
    /// The command's item. All programs under one command share it.
    pub item_id: String,
    /// This approval's own id: `itemId` for the whole command, or a fresh UUID for one program.
    pub approval_id: String,
    /// Why approval is needed, in words for a person.
    pub reason: Option<String>,
    /// The arguments as one line, quoted for a shell.
    pub command: Option<String>,
    /// The file that will run. Show this, since the first argument can be anything.
    pub program: Option<PathBuf>,
    /// The program's environment and interpreter, and whether it has changed. Show these too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<ProgramDetails>,
    /// The folder that it will run in.
    pub cwd: Option<PathBuf>,
    /// A guess at what it does, for display.
    pub command_actions: Option<Vec<CommandAction>>,
    /// Leading arguments that could be allowed from now on.
    pub proposed_execpolicy_amendment: Option<Vec<String>>,
}

/// A client's answer about a command.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct CommandExecutionRequestApprovalResponse {
    /// Whether it may run.
    pub decision: CommandExecutionApprovalDecision,
}

/// Whether a command may run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub enum CommandExecutionApprovalDecision {
    /// Run it, this once.
    Accept,
    /// Run it, and do not ask about the same thing again in this session.
    AcceptForSession,
    /// Run it, and allow commands that start the same way.
    AcceptWithExecpolicyAmendment {
        /// The leading arguments to allow.
        execpolicy_amendment: Vec<String>,
    },
    /// Do not run it, but carry on with the turn.
    Decline,
    /// Do not run it, and end the turn.
    Cancel,
}

impl From<CommandExecutionApprovalDecision> for ReviewDecision {
    fn from(decision: CommandExecutionApprovalDecision) -> Self {
        use CommandExecutionApprovalDecision as V2;
        match decision {
            V2::Accept => Self::Approved,
            V2::AcceptForSession => Self::ApprovedForSession,
            V2::AcceptWithExecpolicyAmendment { execpolicy_amendment } => {
                Self::ApprovedExecpolicyAmendment { proposed_execpolicy_amendment: execpolicy_amendment }
            }
            V2::Decline => Self::Denied,
            V2::Cancel => Self::Abort,
        }
    }
}
