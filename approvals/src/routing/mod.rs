//! The server's side of an approval: from the core's event to a client, and from the reply to the core.

use std::collections::HashSet;

use indexmap::IndexMap;
use uuid::Uuid;
use wiredrift_protocol::{ExecApprovalRequestEvent, Op, ReviewDecision, v2};

mod request;

pub use request::{ApiVersion, ApprovalRequest};

/// What a server must do once an approval is settled.
#[derive(Debug, Clone, PartialEq)]
pub struct Resolution {
    /// The [`Op::ExecApproval`] to hand to the core.
    pub op: Op,
    /// The item to report in `item/completed`, if this decision is the end of it.
    pub declined_item: Option<v2::CommandExecutionItem>,
}

/// The open approvals of one thread, by approval id. It does no I/O, so it fits any server.
#[derive(Debug)]
pub struct Router {
    thread_id: Uuid,
    pending: IndexMap<String, ExecApprovalRequestEvent>,
    started: HashSet<String>,
    declined: HashSet<String>,
    /// The open approvals whose command has ended, and whose item is therefore complete.
    outlived: HashSet<String>,
}

impl Router {
    /// A router with nothing open.
    pub fn new(thread_id: Uuid) -> Self {
        let [started, declined, outlived] = Default::default();
        Self { thread_id, pending: IndexMap::new(), started, declined, outlived }
    }

    /// Notes that a command runs. From now on, declining a program under it does not end its item.
    pub fn command_started(&mut self, call_id: &str) {
        self.started.insert(call_id.to_owned());
    }

    /// Notes that a command has ended. False if its item was already completed, as declined.
    #[must_use]
    pub fn command_ended(&mut self, call_id: &str) -> bool {
        self.started.remove(call_id);
        let still_open = self.pending.values().filter(|event| event.call_id == call_id);
        self.outlived.extend(still_open.map(|event| event.approval_id.clone()));
        !self.declined.remove(call_id)
    }

    /// Opens an approval. It stays open until [`resolve`](Self::resolve) or [`deny_all`](Self::deny_all).
    pub fn open(&mut self, event: ExecApprovalRequestEvent) {
        self.pending.insert(event.approval_id.clone(), event);
    }

    /// The ids of the open approvals, oldest first.
    pub fn pending(&self) -> impl Iterator<Item = &str> {
        self.pending.keys().map(String::as_str)
    }

    /// What to send to a client about an approval, if it is open.
    pub fn request(&self, approval_id: &str, version: ApiVersion) -> Option<ApprovalRequest> {
        Some(ApprovalRequest::new(self.thread_id, self.pending.get(approval_id)?.clone(), version))
    }

    /// Settles an approval with a client's decision. `None` if it is not open: the first answer wins.
    pub fn resolve(&mut self, approval_id: &str, decision: ReviewDecision) -> Option<Resolution> {
        let event = self.pending.shift_remove(approval_id)?;
        let is_refused = matches!(decision, ReviewDecision::Denied | ReviewDecision::Abort);
        let command_goes_on = event.is_subcommand() && self.started.contains(&event.call_id);
        let has_ended = self.outlived.remove(approval_id);
        let ends_item =
            is_refused && !command_goes_on && !has_ended && self.declined.insert(event.call_id.clone());
        let turn_id = Some(event.turn_id.clone()).filter(|id| !id.is_empty());
        Some(Resolution {
            op: Op::ExecApproval { id: event.approval_id.clone(), turn_id, decision },
            declined_item: ends_item.then(|| declined_item(event)),
        })
    }

    /// Denies every open approval, for a turn that is aborted or has lost its last client.
    pub fn deny_all(&mut self) -> Vec<Resolution> {
        let open: Vec<_> = self.pending.keys().cloned().collect();
        open.iter().filter_map(|id| self.resolve(id, ReviewDecision::Denied)).collect()
    }
}

fn declined_item(event: ExecApprovalRequestEvent) -> v2::CommandExecutionItem {
    v2::CommandExecutionItem {
        id: event.call_id,
        command: shell_words::join(event.command),
        cwd: event.cwd,
        status: v2::CommandExecutionStatus::Declined,
        command_actions: event.parsed_cmd.into_iter().map(Into::into).collect(),
        aggregated_output: None,
        exit_code: None,
        duration_ms: None,
        omitted_lines: None,
        approvals: None,
    }
}
