//! Getting the host's verdict on a program.

use std::future::pending;

use tokio::sync::SetOnce;
use wiredrift_protocol::sidecar::server::RequestApproval;
use wiredrift_protocol::sidecar::{ApprovalDecision, ExecOrigin, RequestApprovalParams};
use wiredrift_rpc::peer::Error;

use crate::program::{Program, show};
use crate::session::Session;

/// What a gate does with a program.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Run,
    /// Its exec fails.
    Deny,
}

/// Decides on the programs of one command.
pub struct Approver<'a> {
    session: &'a Session,
    exec_id: &'a str,
    reason: Option<String>,
    /// Set once `execStarted` is sent. No approval is requested before that.
    pub announced: SetOnce<()>,
    /// Set when the whole command is to be killed. From then on its programs just wait.
    pub aborted: SetOnce<()>,
}

impl<'a> Approver<'a> {
    pub fn new(session: &'a Session, exec_id: &'a str, reason: Option<String>) -> Self {
        Self { session, exec_id, reason, announced: SetOnce::new(), aborted: SetOnce::new() }
    }

    /// Gives the verdict on `program`. Never returns if the command is about to be killed, since after a
    /// denial its shell would keep running for a moment.
    pub async fn decide(&self, program: &Program, origin: Option<ExecOrigin>) -> Verdict {
        self.announced.wait().await;
        self.block_if_aborted().await;
        if self.session.approved.borrow().contains(program) {
            return Verdict::Run;
        }
        let verdict = match self.ask(program, origin).await {
            ApprovalDecision::Approved | ApprovalDecision::ApprovedExecpolicyAmendment => Verdict::Run,
            ApprovalDecision::ApprovedForSession => {
                self.session.approved.borrow_mut().insert(program.clone());
                Verdict::Run
            }
            ApprovalDecision::Denied => Verdict::Deny,
            ApprovalDecision::Abort => {
                let _ = self.aborted.set(());
                Verdict::Deny
            }
        };
        self.block_if_aborted().await;
        verdict
    }

    async fn block_if_aborted(&self) {
        if self.aborted.initialized() {
            pending().await
        }
    }

    async fn ask(&self, program: &Program, origin: Option<ExecOrigin>) -> ApprovalDecision {
        let question = RequestApprovalParams {
            approval_id: uuid::Uuid::new_v4().to_string(),
            exec_id: self.exec_id.to_owned(),
            command: program.argv.iter().map(show).collect(),
            program: show(&program.file),
            cwd: show(&program.cwd),
            details: None,
            session_key: None,
            reason: self.reason.clone(),
            origin,
            proposed_execpolicy_amendment: None,
        };
        match self.session.host.call::<RequestApproval>(&question).await {
            Ok(answer) => answer.decision,
            Err(Error::InvalidReply(fault)) => {
                let _ = self.session.fault.set(fault);
                ApprovalDecision::Abort
            }
            Err(Error::Closed(_)) => ApprovalDecision::Abort,
            Err(_) => ApprovalDecision::Denied,
        }
    }
}
