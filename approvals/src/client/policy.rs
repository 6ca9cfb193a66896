//! Fixed answers, for clients with no person to ask.

use std::time::UNIX_EPOCH;

use wiredrift_protocol::app_server::ServerRequest;
use wiredrift_protocol::{ReviewDecision, v1, v2};

use super::handler::{Answer, Handler, answer, refusal};

/// A handler that gives the same answer every time. A request that it does not cover gets a [`refusal`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Policy {
    /// Refuses every request.
    #[default]
    DenyAll,
    /// Declines commands, patches and MCP questions, and tells the time.
    ReadOnly,
    /// Accepts commands and patches, grants permissions for the turn, declines MCP questions, and
    /// tells the time.
    AllowAll,
}

impl Policy {
    /// This policy's answer. A closure can fall back on it for the requests that it does not know.
    pub fn answer(self, request: &ServerRequest) -> Answer {
        use v2::{CommandExecutionApprovalDecision as Command, FileChangeApprovalDecision as Patch};

        let (review, command, patch) = match self {
            Self::DenyAll => return Err(refusal(request)),
            Self::ReadOnly => (ReviewDecision::Denied, Command::Decline, Patch::Decline),
            Self::AllowAll => (ReviewDecision::Approved, Command::Accept, Patch::Accept),
        };
        match request {
            ServerRequest::ExecCommandApproval { .. } => {
                answer(v1::ExecCommandApprovalResponse { decision: review })
            }
            ServerRequest::ApplyPatchApproval { .. } => {
                answer(v1::ApplyPatchApprovalResponse { decision: review })
            }
            ServerRequest::CommandExecutionRequestApproval { .. } => {
                answer(v2::CommandExecutionRequestApprovalResponse { decision: command })
            }
            ServerRequest::FileChangeRequestApproval { .. } => {
                answer(v2::FileChangeRequestApprovalResponse { decision: patch })
            }
            ServerRequest::PermissionsRequestApproval { params, .. } if self == Self::AllowAll => {
                answer(v2::PermissionsRequestApprovalResponse {
                    permissions: params.permissions.clone(),
                    scope: v2::PermissionGrantScope::Turn,
                })
            }
            ServerRequest::McpServerElicitationRequest { .. } => {
                answer(v2::McpServerElicitationRequestResponse {
                    action: v2::McpServerElicitationAction::Decline,
                    content: None,
                })
            }
            ServerRequest::CurrentTimeRead { .. } => {
                let current_time_at = UNIX_EPOCH.elapsed().unwrap_or_default().as_secs().cast_signed();
                answer(v2::CurrentTimeReadResponse { current_time_at })
            }
            _ => Err(refusal(request)),
        }
    }
}

impl Handler for Policy {
    async fn handle(&self, request: ServerRequest) -> Answer {
        self.answer(&request)
    }
}
