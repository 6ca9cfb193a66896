//! What a person is shown about a command or a patch, and what they can answer.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A guess at what one part of a command line does.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ParsedCommand {
    /// It reads a file.
    Read {
        /// That part of the command line.
        cmd: String,
        /// The file's name.
        name: String,
        /// Where the file is.
        path: PathBuf,
    },
    /// It lists a folder.
    ListFiles {
        /// That part of the command line.
        cmd: String,
        /// The folder, if the command names one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        path: Option<String>,
    },
    /// It searches files.
    Search {
        /// That part of the command line.
        cmd: String,
        /// What it looks for.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        query: Option<String>,
        /// Where it looks.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        path: Option<String>,
    },
    /// Nothing is known about it.
    Unknown {
        /// That part of the command line.
        cmd: String,
    },
}

/// A connection that a command was not allowed to make.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
pub struct NetworkApprovalContext {
    /// The host that it tried to reach.
    pub host: String,
    /// How it tried.
    pub protocol: NetworkApprovalProtocol,
}

/// The kind of a blocked connection.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum NetworkApprovalProtocol {
    /// Plain HTTP.
    Http,
    /// HTTP over TLS.
    Https,
    /// TCP through a SOCKS5 proxy.
    Socks5Tcp,
    /// UDP through a SOCKS5 proxy.
    Socks5Udp,
}

/// What a patch does to one file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FileChange {
    /// It creates the file.
    Add {
        /// The new file's text.
        content: String,
    },
    /// It removes the file.
    Delete {
        /// The text that is lost.
        content: String,
    },
    /// It edits the file.
    Update {
        /// The edit.
        unified_diff: String,
        /// The file's new place, if it also moves.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        move_path: Option<PathBuf>,
    },
}

/// The answer to an approval, as the core and v1 clients spell it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ReviewDecision {
    /// Go ahead, this once.
    Approved,
    /// Go ahead, and do not ask about the same thing again in this session.
    ApprovedForSession,
    /// Go ahead, and allow commands that start the same way.
    ApprovedExecpolicyAmendment {
        /// The leading arguments to allow.
        proposed_execpolicy_amendment: Vec<String>,
    },
    /// Do not do it, but carry on with the turn.
    Denied,
    /// Do not do it, and end the turn.
    Abort,
}

/// What a server hands to the agent's core.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Op {
    /// Settles an `exec_approval_request`.
    ExecApproval {
        /// The request's `approval_id`.
        id: String,
        /// The turn that asked, if the request named one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        turn_id: Option<String>,
        /// The answer.
        decision: ReviewDecision,
    },
    /// Ends the running turn.
    Interrupt,
}
