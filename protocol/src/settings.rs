//! What a client may choose when it starts a thread or a conversation.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// When the agent stops to ask.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum AskForApproval {
    /// Before anything that is not known to be harmless.
    Untrusted,
    /// When the agent itself wants more than its sandbox gives.
    OnRequest,
    /// Not at all: what needs approval fails.
    Never,
}

/// What a command may touch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "kebab-case")]
pub enum SandboxMode {
    /// It may read files, and write none.
    ReadOnly,
    /// It may write inside the working folder.
    WorkspaceWrite,
    /// All that the server's user may.
    DangerFullAccess,
}
