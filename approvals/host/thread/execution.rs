//! The state of the running turn. A turn is the user's message and one command.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use uuid::Uuid;
use wiredrift_protocol::sidecar::FileVersion;
use wiredrift_protocol::{ExecCommandBeginEvent, ParsedCommand, v2};
use wiredrift_rpc::peer::IncomingRequest;

use super::output::Output;
use super::recent::Recent;

/// What an approval covers.
pub struct Scope {
    /// Equal for all that one approval for the session covers. An older sidecar gives none.
    pub session_key: Option<String>,
    pub files: Vec<FileVersion>,
}

impl Scope {
    /// A whole command with exactly this text, but none of its programs, whose keys are hexadecimal.
    pub fn of_script(script: &str) -> Self {
        Self { session_key: Some(format!("script {script}")), files: Vec::new() }
    }
}

pub struct OpenApproval {
    pub request: v2::CommandExecutionRequestApprovalParams,
    pub scope: Scope,
    /// The request that waits for the decision. A whole command has none.
    pub from_sidecar: Option<IncomingRequest>,
}

pub struct Execution {
    pub turn_id: String,
    message_id: String,
    /// The command's item id, and its `execId` in the sidecar.
    pub item_id: String,
    pub script: String,
    cwd: PathBuf,
    /// When the command was launched. It is not while the question about it as a whole is open.
    pub started: Option<Instant>,
    pub output: Output,
    /// By approval id.
    pub open_approvals: HashMap<String, OpenApproval>,
    /// A run on a session approval comes with its session key, so that a repeat can find it.
    settled: Recent<(v2::SettledApproval, Option<String>)>,
    pub is_interrupted: bool,
}

impl Execution {
    pub fn new(script: String, cwd: &str) -> Self {
        let [turn_id, message_id, item_id] = [(); 3].map(|()| Uuid::new_v4().to_string());
        Self {
            turn_id,
            message_id,
            item_id,
            script,
            cwd: cwd.into(),
            started: None,
            output: Output::new(),
            open_approvals: HashMap::new(),
            settled: Recent::new(),
            is_interrupted: false,
        }
    }

    pub fn begin_event(&self) -> ExecCommandBeginEvent {
        ExecCommandBeginEvent {
            call_id: self.item_id.clone(),
            turn_id: self.turn_id.clone(),
            // No startup files: the environment is the host's, and their programs would each need an approval.
            command: ["zsh", "-fc", "--", &self.script].map(str::to_owned).into(),
            cwd: self.cwd.clone(),
            parsed_cmd: vec![ParsedCommand::Unknown { cmd: self.script.clone() }],
        }
    }

    /// Adds an entry to the item's `approvals`, or counts a repeat in its earlier one, and gives that entry.
    pub fn record(
        &mut self,
        request: v2::CommandExecutionRequestApprovalParams,
        session_key: Option<String>,
        outcome: v2::ApprovalOutcome,
    ) -> v2::SettledApproval {
        let key = session_key.filter(|_| outcome == v2::ApprovalOutcome::CoveredBySession);
        if key.is_some()
            && let Some((earlier, _)) = self.settled.find_mut(|(_, earlier)| *earlier == key)
        {
            earlier.times = earlier.times.saturating_add(1);
            return earlier.clone();
        }
        let entry = v2::SettledApproval { request, outcome, times: 1 };
        self.settled.push((entry.clone(), key));
        entry
    }

    pub fn new_turn(&self) -> v2::Turn {
        v2::Turn {
            id: self.turn_id.clone(),
            items: Vec::new(),
            status: v2::TurnStatus::InProgress,
            error: None,
        }
    }

    pub fn turn_so_far(&self) -> v2::Turn {
        let items = vec![self.message(), v2::ThreadItem::CommandExecution(self.command())];
        v2::Turn { items, ..self.new_turn() }
    }

    pub fn message(&self) -> v2::ThreadItem {
        let content = vec![v2::UserInput::Text { text: self.script.clone() }];
        v2::ThreadItem::UserMessage(v2::UserMessageItem { id: self.message_id.clone(), content })
    }

    pub fn command(&self) -> v2::CommandExecutionItem {
        let (output, omitted_lines) = self.output.aggregated();
        v2::CommandExecutionItem {
            id: self.item_id.clone(),
            command: self.script.clone(),
            cwd: self.cwd.clone(),
            status: v2::CommandExecutionStatus::InProgress,
            command_actions: vec![v2::CommandAction::Unknown { command: self.script.clone() }],
            aggregated_output: Some(output),
            exit_code: None,
            duration_ms: None,
            omitted_lines,
            approvals: Some(self.settled.iter().map(|(entry, _)| entry.clone()).collect()),
        }
    }

    pub fn declined_command(&self) -> v2::CommandExecutionItem {
        let status = v2::CommandExecutionStatus::Declined;
        v2::CommandExecutionItem { status, aggregated_output: None, ..self.command() }
    }

    pub fn ended_command(&self, exit_code: Option<i32>) -> v2::CommandExecutionItem {
        let status = match exit_code {
            Some(0) => v2::CommandExecutionStatus::Completed,
            _ => v2::CommandExecutionStatus::Failed,
        };
        let duration_ms = self.started.and_then(|started| started.elapsed().as_millis().try_into().ok());
        v2::CommandExecutionItem { status, exit_code, duration_ms, ..self.command() }
    }
}
