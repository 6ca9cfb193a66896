//! The state of a thread.

use tokio::time::Instant;
use wiredrift_approvals::Router;
use wiredrift_protocol::app_server::server;
use wiredrift_protocol::sidecar::ApprovalHistory;
use wiredrift_protocol::v2;

use super::execution::Execution;
use super::history::History;
use super::subscribers::Subscribers;
use crate::registry::Registry;
use crate::shell::Shell;

pub struct Thread {
    pub registry: Registry,
    pub history: History,
    pub subscribers: Subscribers,
    pub router: Router,
    /// The host keeps this, since each turn has a sidecar of its own, and since clients are told of every run.
    pub approved: ApprovalHistory,
    /// When to stop waiting for a client to come back, if the last one has left.
    pub give_up_at: Option<Instant>,
    /// Runs while a command does.
    pub shell: Option<Shell>,
    pub running: Option<Execution>,
    /// The status that subscribers were last sent.
    pub status: v2::ThreadStatus,
}

impl Thread {
    pub async fn publish_status(&mut self) {
        let waiting = self.router.pending().next().map(|_| v2::ThreadActiveFlag::WaitingOnApproval);
        let status = match self.running {
            Some(_) => v2::ThreadStatus::Active { active_flags: waiting.into_iter().collect() },
            None => v2::ThreadStatus::Idle,
        };
        if status != self.status {
            self.status = status.clone();
            let changed = v2::ThreadStatusChangedNotification { thread_id: self.id(), status };
            self.subscribers.notify::<server::ThreadStatusChanged>(&changed).await;
        }
    }

    pub fn id(&self) -> String {
        self.history.id.to_string()
    }
}
