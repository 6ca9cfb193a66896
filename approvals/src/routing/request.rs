//! One approval, as a request in each version of the API.

use std::pin::Pin;

use uuid::Uuid;
use wiredrift_protocol::app_server::server::{CommandExecutionRequestApproval, ExecCommandApproval};
use wiredrift_protocol::{ExecApprovalRequestEvent, ReviewDecision, v1, v2};
use wiredrift_rpc::RequestId;
use wiredrift_rpc::peer::{Error, Peer};

use crate::describe;

/// Which of the two approval requests a client understands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApiVersion {
    /// `execCommandApproval`.
    V1,
    /// `item/commandExecution/requestApproval`.
    V2,
}

/// The request that asks a client for an approval. Its JSON-RPC id is the approval's id, so it is the
/// same on every connection.
#[derive(Debug, Clone, PartialEq)]
pub enum ApprovalRequest {
    /// The approval's id is in `callId`.
    V1(v1::ExecCommandApprovalParams),
    /// The command's id is in `itemId`, and the approval's in `approvalId`.
    V2(v2::CommandExecutionRequestApprovalParams),
}

impl ApprovalRequest {
    pub(super) fn new(thread_id: Uuid, event: ExecApprovalRequestEvent, version: ApiVersion) -> Self {
        match version {
            ApiVersion::V1 => {
                // v1 has no member for the program or its details, and the arguments alone can mislead.
                let program =
                    event.program.map(|file| format!("The file that will run is {}", file.display()));
                let details = event.details.iter().flat_map(describe);
                let lines = event.reason.into_iter().chain(program).chain(details);
                Self::V1(v1::ExecCommandApprovalParams {
                    conversation_id: thread_id,
                    call_id: event.approval_id,
                    command: event.command,
                    cwd: event.cwd,
                    reason: lines.reduce(|text, line| text + "\n" + &line),
                    parsed_cmd: event.parsed_cmd,
                })
            }
            ApiVersion::V2 => Self::V2(v2::CommandExecutionRequestApprovalParams {
                thread_id: thread_id.to_string(),
                turn_id: event.turn_id,
                item_id: event.call_id,
                approval_id: event.approval_id,
                reason: event.reason,
                command: Some(shell_words::join(event.command)),
                program: event.program,
                details: event.details,
                cwd: Some(event.cwd),
                command_actions: Some(event.parsed_cmd.into_iter().map(Into::into).collect()),
                proposed_execpolicy_amendment: event.proposed_execpolicy_amendment,
            }),
        }
    }

    /// Queues the request at once, and returns a future of the decision. An error reply, an unknown decision
    /// and a lost client all give [`ReviewDecision::Denied`].
    pub fn ask(&self, client: &Peer) -> impl Future<Output = ReviewDecision> + Send + use<> {
        let reply: Pin<Box<dyn Future<Output = Result<ReviewDecision, Error>> + Send>> = match self {
            Self::V1(params) => {
                let call = client.start_with_id::<ExecCommandApproval>(self.id(), params);
                Box::pin(async { Ok(call?.await?.decision) })
            }
            Self::V2(params) => {
                let call = client.start_with_id::<CommandExecutionRequestApproval>(self.id(), params);
                Box::pin(async { Ok(call?.await?.decision.into()) })
            }
        };
        async { reply.await.unwrap_or(ReviewDecision::Denied) }
    }

    /// Sends the request again to a client that was already asked. Its answer goes to the first
    /// [`ask`](Self::ask).
    pub fn repeat(&self, client: &Peer) -> Result<(), Error> {
        match self {
            Self::V1(params) => client.resend::<ExecCommandApproval>(&self.id(), params),
            Self::V2(params) => client.resend::<CommandExecutionRequestApproval>(&self.id(), params),
        }
    }

    fn id(&self) -> RequestId {
        match self {
            Self::V1(params) => params.call_id.as_str().into(),
            Self::V2(params) => params.approval_id.as_str().into(),
        }
    }
}
