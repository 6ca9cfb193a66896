//! One client's link: does the handshake, then routes each request to its thread.

use std::path::{self, Path, PathBuf};

use uuid::Uuid;
use wiredrift_protocol::app_server::{ClientRequest, client};
use wiredrift_protocol::{AskForApproval, InitializeParams, InitializeResponse, SandboxMode, v1, v2};
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::{Event, Incoming, Peer};

use crate::client::Client;
use crate::registry::{Action, Mailbox, Registry, ThreadRequest};
use crate::thread::{self, History};

/// Serves one client until it disconnects. Its threads detect that themselves.
pub async fn serve(mut incoming: Incoming, threads: &Registry) {
    let mut known = None;
    while let Some(event) = incoming.next().await {
        let request = match event {
            Event::Request(request) => request,
            Event::Notification(_) => continue,
            Event::Fault(fault) => {
                eprintln!("bad frame from a client: {fault}");
                continue;
            }
        };
        match (request.decode(), &known) {
            (Err(error), _) => request.fail(error),
            (Ok(ClientRequest::Initialize { params, .. }), None) => {
                known = Some(new_client(incoming.peer(), params));
                let user_agent = concat!("wiredrift-host/", env!("CARGO_PKG_VERSION")).to_owned();
                request.reply::<client::Initialize>(Ok(InitializeResponse { user_agent }));
            }
            (Ok(_), None) => request.fail(out_of_order("send `initialize` first")),
            (Ok(decoded), Some(client)) => match route(decoded, threads) {
                Ok((thread, action)) => {
                    _ = thread.send(ThreadRequest { action, client: client.clone(), request })
                }
                Err(error) => request.fail(error),
            },
        }
    }
}

fn new_client(peer: &Peer, params: InitializeParams) -> Client {
    let capabilities = params.capabilities.unwrap_or_default();
    Client {
        id: Uuid::new_v4(),
        peer: peer.clone(),
        muted: capabilities.opt_out_notification_methods.unwrap_or_default().into(),
        coalesces_output: capabilities.coalesce_output.unwrap_or_default(),
    }
}

fn route(request: ClientRequest, threads: &Registry) -> Result<(Mailbox, Action), ErrorObject> {
    let create = |cwd: Option<PathBuf>, policy, sandbox| {
        check_settings(policy, sandbox)?;
        Ok::<_, ErrorObject>(thread::spawn(History::new(working_folder(cwd.as_deref())?), threads))
    };
    let conversation = |id: Uuid| threads.find(&id.to_string());
    Ok(match request {
        ClientRequest::Initialize { .. } => return Err(out_of_order("`initialize` was already sent")),
        ClientRequest::Unknown(request) => return Err(ErrorObject::method_not_found(&request.method)),

        ClientRequest::NewConversation { params, .. } => {
            (create(params.cwd, params.approval_policy, params.sandbox)?, Action::NewConversation)
        }
        ClientRequest::ResumeConversation { params, .. } => {
            (conversation(params.conversation_id)?, Action::ResumeConversation)
        }
        ClientRequest::ForkConversation { params, .. } => {
            (conversation(params.conversation_id)?, Action::Fork)
        }
        ClientRequest::SendUserMessage { params, .. } => {
            let parts =
                params.items.into_iter().map(|v1::InputItem::Text { text }| v2::UserInput::Text { text });
            let script = script(parts)?;
            (conversation(params.conversation_id)?, Action::SendUserMessage(script))
        }

        ClientRequest::ThreadStart { params, .. } => {
            (create(params.cwd, params.approval_policy, params.sandbox)?, Action::StartThread)
        }
        ClientRequest::ThreadResume { params, .. } => {
            (threads.find(&params.thread_id)?, Action::ResumeThread)
        }
        ClientRequest::TurnStart { params, .. } => {
            let script = script(params.input)?;
            (threads.find(&params.thread_id)?, Action::StartTurn(script))
        }
        ClientRequest::TurnInterrupt { params, .. } => {
            (threads.find(&params.thread_id)?, Action::Interrupt { turn_id: params.turn_id })
        }
    })
}

/// Refuses a restriction that the host would not enforce, rather than ignore it.
fn check_settings(policy: Option<AskForApproval>, sandbox: Option<SandboxMode>) -> Result<(), ErrorObject> {
    match (policy, sandbox) {
        (Some(AskForApproval::Never), _) => {
            Err(ErrorObject::invalid_params("this host asks about every program; leave `approvalPolicy` out"))
        }
        (_, Some(SandboxMode::ReadOnly | SandboxMode::WorkspaceWrite)) => {
            Err(ErrorObject::invalid_params("this host has no sandbox; leave `sandbox` out"))
        }
        _ => Ok(()),
    }
}

fn working_folder(cwd: Option<&Path>) -> Result<String, ErrorObject> {
    let cwd = cwd.unwrap_or(Path::new("."));
    let folder = path::absolute(cwd).ok().filter(|path| path.is_dir());
    folder.and_then(|path| path.into_os_string().into_string().ok()).ok_or_else(|| {
        ErrorObject::invalid_params(format_args!(
            "`cwd` must be a folder with a UTF-8 path, and {cwd:?} is not"
        ))
    })
}

/// Joins the parts of a message into a script, one part a line.
fn script(parts: impl IntoIterator<Item = v2::UserInput>) -> Result<String, ErrorObject> {
    let text = |part| match part {
        v2::UserInput::Text { text } => Ok(text),
        v2::UserInput::Unknown => Err(ErrorObject::invalid_params("this host takes only `text` input")),
    };
    let lines: Vec<_> = parts.into_iter().map(text).collect::<Result<_, _>>()?;
    Ok(lines.join("\n"))
}

fn out_of_order(message: &str) -> ErrorObject {
    ErrorObject::new(ErrorObject::INVALID_REQUEST, message)
}
