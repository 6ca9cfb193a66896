//! Getting the host's verdict on a program.

use std::collections::BTreeMap;
use std::future::pending;

use rustix::io::Errno;
use tokio::sync::SetOnce;
use wiredrift_protocol::sidecar::server::RequestApproval;
use wiredrift_protocol::sidecar::{ApprovalDecision, ExecOrigin, FileVersion, RequestApprovalParams};
use wiredrift_protocol::{EnvironmentChange, ProgramDetails};
use wiredrift_rpc::peer::Error;

use crate::program::{Files, Program, environment, show};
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
    /// The environment that the command was started with.
    pub env: BTreeMap<String, String>,
    /// Set once `execStarted` is sent. No approval is requested before that.
    pub announced: SetOnce<()>,
    /// Set when the whole command is to be killed. From then on its programs just wait.
    pub aborted: SetOnce<()>,
}

impl<'a> Approver<'a> {
    pub fn new(
        session: &'a Session,
        exec_id: &'a str,
        reason: Option<String>,
        env: BTreeMap<String, String>,
    ) -> Self {
        Self { session, exec_id, reason, env, announced: SetOnce::new(), aborted: SetOnce::new() }
    }

    /// Gives the verdict on `program` as it is when this returns. `inspect` reads its files again; if they have
    /// changed while the host decided, `program` is updated and the host is asked again.
    pub async fn decide(
        &self,
        program: &mut Program,
        origin: Option<ExecOrigin>,
        inspect: impl Fn() -> Result<Files, Errno>,
    ) -> Result<Verdict, Errno> {
        loop {
            if let Some(time) = program.files.time_to_settle() {
                tokio::time::sleep(time).await;
                program.files = inspect()?;
            }
            if self.decide_once(program, origin).await == Verdict::Deny {
                return Ok(Verdict::Deny);
            }
            let files = inspect()?;
            if files == program.files {
                return Ok(Verdict::Run);
            }
            // A link now leads to another program altogether.
            if files.program.path != program.files.program.path {
                return Ok(Verdict::Deny);
            }
            program.files = files;
        }
    }

    /// Never returns if the command is about to be killed, since after a denial its shell would keep running
    /// for a moment.
    async fn decide_once(&self, program: &Program, origin: Option<ExecOrigin>) -> Verdict {
        self.announced.wait().await;
        self.block_if_aborted().await;
        let changes = environment::difference(&self.env, program);
        let key = program.session_key(&changes);
        if self.session.approved.borrow().covers(&key) {
            return Verdict::Run;
        }
        let files = program.file_versions();
        let verdict = match self.ask(program, &changes, &key, &files, origin).await {
            ApprovalDecision::Approved | ApprovalDecision::ApprovedExecpolicyAmendment => Verdict::Run,
            ApprovalDecision::ApprovedForSession => {
                self.session.approved.borrow_mut().approve_for_session(key);
                Verdict::Run
            }
            ApprovalDecision::Denied => Verdict::Deny,
            ApprovalDecision::Abort => {
                let _ = self.aborted.set(());
                Verdict::Deny
            }
        };
        if verdict == Verdict::Run {
            self.session.approved.borrow_mut().record(&files);
        }
        self.block_if_aborted().await;
        verdict
    }

    async fn block_if_aborted(&self) {
        if self.aborted.initialized() {
            pending().await
        }
    }

    fn details(
        &self,
        program: &Program,
        changes: &[environment::Change],
        files: &[FileVersion],
    ) -> Option<ProgramDetails> {
        let change = |&(name, value): &environment::Change| EnvironmentChange {
            name: show(name),
            value: value.map(show),
        };
        let details = ProgramDetails {
            environment: changes.iter().map(change).collect(),
            interpreter: program.files.interpreter().map(show).collect(),
            changed: self.session.approved.borrow().changed(files),
        };
        (details != ProgramDetails::default()).then_some(details)
    }

    async fn ask(
        &self,
        program: &Program,
        changes: &[environment::Change<'_>],
        session_key: &str,
        files: &[FileVersion],
        origin: Option<ExecOrigin>,
    ) -> ApprovalDecision {
        let question = RequestApprovalParams {
            approval_id: uuid::Uuid::new_v4().to_string(),
            exec_id: self.exec_id.to_owned(),
            command: program.argv.iter().map(show).collect(),
            program: show(&program.files.program.path),
            cwd: show(&program.cwd),
            details: self.details(program, changes, files),
            session_key: Some(session_key.to_owned()),
            files: Some(files.to_vec()),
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
