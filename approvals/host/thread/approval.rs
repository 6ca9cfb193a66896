//! Asks the clients about a whole command or one program, and reports what became of each approval.

use wiredrift_approvals::{ApiVersion, ApprovalRequest, Resolution};
use wiredrift_protocol::app_server::server;
use wiredrift_protocol::sidecar::server::RequestApproval;
use wiredrift_protocol::sidecar::{ApprovalDecision, RequestApprovalResponse, ServerRequest};
use wiredrift_protocol::v2::{self, ApprovalOutcome};
use wiredrift_protocol::{EventMsg, ExecApprovalRequestEvent, Op, ParsedCommand, ReviewDecision};
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::IncomingRequest;

use super::execution::{OpenApproval, Scope};
use super::state::Thread;

impl Thread {
    /// Asks about a script that is not plain because of `obstacle`. True if it may start at once.
    pub(super) async fn ask_about_script(&mut self, obstacle: &str) -> bool {
        let Some(running) = &self.running else { return false };
        let begin = running.begin_event();
        let event = ExecApprovalRequestEvent {
            approval_id: begin.call_id.clone(),
            call_id: begin.call_id,
            turn_id: begin.turn_id,
            command: begin.command,
            program: None,
            details: None,
            cwd: begin.cwd,
            reason: Some(format!(
                "It has {obstacle}, so zsh itself might change files. Its programs are still asked about."
            )),
            network_approval_context: None,
            proposed_execpolicy_amendment: None,
            parsed_cmd: begin.parsed_cmd,
        };
        self.ask(event, Scope::of_script(&running.script), None).await
    }

    pub(super) async fn ask_about_program(&mut self, request: IncomingRequest) {
        let mut params = match request.decode() {
            Ok(ServerRequest::RequestApproval { params, .. }) => params,
            Ok(ServerRequest::Unknown(unknown)) => {
                return request.fail(ErrorObject::method_not_found(&unknown.method));
            }
            Err(error) => return request.fail(error),
        };
        let running =
            self.running.as_ref().filter(|turn| turn.item_id == params.exec_id && !turn.is_interrupted);
        let Some(running) = running else { return answer(request, ApprovalDecision::Abort) };

        let scope = Scope { session_key: params.session_key, files: params.files.unwrap_or_default() };
        // The sidecar knows only of the approvals in this turn.
        let changed = self.approved.changed(&scope.files);
        if !changed.is_empty() {
            params.details.get_or_insert_default().changed = changed;
        }
        let event = ExecApprovalRequestEvent {
            call_id: params.exec_id,
            approval_id: params.approval_id,
            turn_id: running.turn_id.clone(),
            parsed_cmd: vec![ParsedCommand::Unknown { cmd: shell_words::join(&params.command) }],
            command: params.command,
            program: Some(params.program.into()),
            details: params.details,
            cwd: params.cwd.into(),
            reason: params.reason,
            network_approval_context: None,
            proposed_execpolicy_amendment: params
                .proposed_execpolicy_amendment
                .map(|rule| rule.command_prefix),
        };
        self.ask(event, scope, Some(request)).await;
    }

    /// Opens an approval. True if a session approval covers it, which settles it with no question.
    async fn ask(
        &mut self,
        event: ExecApprovalRequestEvent,
        scope: Scope,
        from_sidecar: Option<IncomingRequest>,
    ) -> bool {
        let id = event.approval_id.clone();
        let is_covered = scope.session_key.as_ref().is_some_and(|key| self.approved.covers(key));
        self.router.open(event.clone());
        if let Some(running) = &mut self.running
            && let Some(ApprovalRequest::V2(request)) = self.router.request(&id, ApiVersion::V2)
        {
            running.open_approvals.insert(id.clone(), OpenApproval { request, scope, from_sidecar });
        }
        if is_covered && let Some(resolution) = self.router.resolve(&id, ReviewDecision::Approved) {
            self.settle(resolution, ApprovalOutcome::CoveredBySession).await;
            return true;
        }
        self.history.events.push(EventMsg::ExecApprovalRequest(event));
        self.publish_status().await;
        self.subscribers.ask(&self.router, &id);
        false
    }

    pub(super) async fn cancel_open_approvals(&mut self) {
        for resolution in self.router.deny_all() {
            self.settle(resolution, ApprovalOutcome::Cancelled).await;
        }
    }

    /// Records an outcome, and tells the sidecar and the clients.
    pub(super) async fn settle(&mut self, resolution: Resolution, outcome: ApprovalOutcome) {
        let Op::ExecApproval { id, .. } = resolution.op else { return };
        let Some(running) = &mut self.running else { return };
        let Some(OpenApproval { request, scope, from_sidecar }) = running.open_approvals.remove(&id) else {
            return;
        };
        let decision = match outcome {
            ApprovalOutcome::Accepted
            | ApprovalOutcome::AcceptedForSession
            | ApprovalOutcome::CoveredBySession => {
                self.approved.record(&scope.files);
                ApprovalDecision::Approved
            }
            ApprovalOutcome::Declined => ApprovalDecision::Denied,
            // After a plain denial the script would go on until the interrupt's signal arrives.
            ApprovalOutcome::Cancelled => ApprovalDecision::Abort,
        };
        if let Some(question) = from_sidecar {
            answer(question, decision);
        }
        if let (ApprovalOutcome::AcceptedForSession, Some(key)) = (outcome, &scope.session_key) {
            self.approved.approve_for_session(key.clone());
        }
        let settled = v2::ApprovalSettledNotification {
            thread_id: request.thread_id.clone(),
            turn_id: request.turn_id.clone(),
            item_id: request.item_id.clone(),
            approval: running.record(request, scope.session_key, outcome),
        };
        self.subscribers.withdraw(self.history.id, &id).await;
        self.subscribers.notify::<server::ApprovalSettled>(&settled).await;
    }
}

pub fn outcome_of(decision: &ReviewDecision) -> ApprovalOutcome {
    match decision {
        // The host keeps no rules, so an amendment holds once.
        ReviewDecision::Approved | ReviewDecision::ApprovedExecpolicyAmendment { .. } => {
            ApprovalOutcome::Accepted
        }
        ReviewDecision::ApprovedForSession => ApprovalOutcome::AcceptedForSession,
        ReviewDecision::Denied => ApprovalOutcome::Declined,
        ReviewDecision::Abort => ApprovalOutcome::Cancelled,
    }
}

fn answer(request: IncomingRequest, decision: ApprovalDecision) {
    request.reply::<RequestApproval>(Ok(RequestApprovalResponse { decision }));
}
