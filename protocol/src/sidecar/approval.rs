//! The question that the sidecar asks before a program starts, and its answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::ProgramDetails;

/// A program that waits to start. Bytes that are not UTF-8 are shown as `\xNN`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct RequestApprovalParams {
    /// A fresh UUID for this question.
    pub approval_id: String,
    /// The command that the program belongs to.
    pub exec_id: String,
    /// The arguments. The caller chooses the first freely, so it may not name the program.
    pub command: Vec<String>,
    /// The file that will run, as an absolute path with links resolved.
    pub program: String,
    /// The folder that it will run in.
    pub cwd: String,
    /// The program's environment and interpreter, and whether it has changed. Show these too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub details: Option<ProgramDetails>,
    /// Equal for two questions exactly if one approval for the session covers both, also across sidecars.
    /// A host that keeps such approvals itself can remember this, and answer `approved`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_key: Option<String>,
    /// The program, its interpreters, and an approved script that it is about to read. A host that remembers
    /// these can tell which have changed, also across sidecars.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<FileVersion>>,
    /// The `approvalReason` that the command was started with.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What starts the program, where known. Under the wrapper gate a command can forge it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<ExecOrigin>,
    /// A rule that the host could keep, so as not to ask its user again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposed_execpolicy_amendment: Option<ExecPolicyAmendment>,
}

/// A file that an approval covers, as it is now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
pub struct FileVersion {
    /// Its absolute path, with links resolved.
    pub path: String,
    /// Differs once the file has been written or replaced.
    pub version: String,
}

/// The part of a shell's work that starts a program.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ExecOrigin {
    /// The script that the host sent.
    UserCommand,
    /// A startup file of a login shell, such as `.zprofile`.
    LoginStartup,
    /// Another startup file, such as `.zshrc`.
    RcStartup,
    /// A command inside another.
    Subcommand,
}

/// A rule that allows a family of commands.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct ExecPolicyAmendment {
    /// The words that an allowed command begins with.
    pub command_prefix: Vec<String>,
    /// Why the rule is proposed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rationale: Option<String>,
}

/// The host's answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "camelCase")]
pub struct RequestApprovalResponse {
    /// What happens to the program.
    pub decision: ApprovalDecision,
}

/// What happens to a program that waits to start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalDecision {
    /// It runs, this once.
    Approved,
    /// It runs. Until the sidecar exits, so does the same unchanged file with the same arguments, folder and
    /// difference in its environment.
    ApprovedForSession,
    /// It runs, this once. The host has kept a rule, and applies that itself.
    ApprovedExecpolicyAmendment,
    /// It does not run. The command sees "permission denied" and goes on.
    Denied,
    /// It does not run, and the whole command is killed.
    Abort,
}
