//! Forwards the sidecar's approval requests to the clients, and their decisions back.

use wiredrift_approvals::Resolution;
use wiredrift_protocol::sidecar::server::RequestApproval;
use wiredrift_protocol::sidecar::{ApprovalDecision, RequestApprovalResponse, ServerRequest};
use wiredrift_protocol::{EventMsg, ExecApprovalRequestEvent, Op, ParsedCommand, ReviewDecision};
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::IncomingRequest;

use super::state::Thread;

impl Thread {
    pub(super) async fn ask(&mut self, request: IncomingRequest) {
        let params = match request.decode() {
            Ok(ServerRequest::RequestApproval { params, .. }) => params,
            Ok(ServerRequest::Unknown(unknown)) => {
                return request.fail(ErrorObject::method_not_found(&unknown.method));
            }
            Err(error) => return request.fail(error),
        };
        let running =
            self.running.as_mut().filter(|turn| turn.item_id == params.exec_id && !turn.is_interrupted);
        let Some(running) = running else { return answer(request, ApprovalDecision::Abort) };

        let approval_id = params.approval_id;
        let event = ExecApprovalRequestEvent {
            call_id: params.exec_id,
            approval_id: approval_id.clone(),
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
        running.open_approvals.insert(approval_id.clone(), request);
        self.history.events.push(EventMsg::ExecApprovalRequest(event.clone()));
        self.router.open(event);
        self.publish_status().await;
        self.subscribers.ask(&self.router, &approval_id);
    }

    pub(super) async fn deny_open_approvals(&mut self) {
        for resolution in self.router.deny_all() {
            self.settle(resolution).await;
        }
    }

    /// Sends a decision to the sidecar. It never ends the item, since the command has already started.
    pub(super) async fn settle(&mut self, resolution: Resolution) {
        let Op::ExecApproval { id, decision, .. } = resolution.op else { return };
        if let Some(running) = &mut self.running
            && let Some(request) = running.open_approvals.remove(&id)
        {
            let proposal = || request.params::<RequestApproval>().ok()?.proposed_execpolicy_amendment;
            let decision = match decision {
                ReviewDecision::Approved => ApprovalDecision::Approved,
                ReviewDecision::ApprovedForSession => ApprovalDecision::ApprovedForSession,
                ReviewDecision::ApprovedExecpolicyAmendment { proposed_execpolicy_amendment: accepted }
                    if proposal().is_some_and(|rule| rule.command_prefix == accepted) =>
                {
                    ApprovalDecision::ApprovedExecpolicyAmendment
                }
                // The sidecar can adopt only its own proposal, which may allow more than the client meant.
                ReviewDecision::ApprovedExecpolicyAmendment { .. } => ApprovalDecision::Approved,
                // After a plain denial the script would go on until the interrupt's signal arrives.
                ReviewDecision::Denied if !running.is_interrupted => ApprovalDecision::Denied,
                ReviewDecision::Denied | ReviewDecision::Abort => ApprovalDecision::Abort,
            };
            answer(request, decision);
        }
        self.subscribers.withdraw(self.history.id, &id).await;
    }
}

fn answer(request: IncomingRequest, decision: ApprovalDecision) {
    request.reply::<RequestApproval>(Ok(RequestApprovalResponse { decision }));
}
