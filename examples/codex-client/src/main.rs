//! Runs one turn of Codex in the current folder, and asks before each command.
//!
//! ```sh
//! codex app-server generate-json-schema --out /tmp/codex-schema
//! wiredrift generate /tmp/codex-schema --rust src/bindings
//! cargo run -- "Make an empty file called hello.txt"
//! ```

use std::error::Error;
use std::io::{self, Write};

use tokio::process::Command;
use wiredrift_rpc::ErrorObject;
use wiredrift_rpc::peer::{Event, Incoming, IncomingRequest, Limits};
use wiredrift_rpc::transport;

mod bindings;

use bindings::v2::{
    AskForApproval, SandboxMode, ThreadItem, ThreadStartParams, Turn, TurnStartParams, TurnStatus, UserInput,
    UserInputText,
};
use bindings::{
    ClientInfo, CommandExecutionApprovalDecision as Decision, CommandExecutionRequestApprovalResponse,
    InitializeParams, ServerNotification, ServerRequest, client, server,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let prompt = std::env::args().nth(1).ok_or("usage: codex-client PROMPT")?;
    let (peer, incoming, _codex) =
        transport::child(Command::new("codex").arg("app-server"), Limits::default())?;

    let hello = InitializeParams::new(ClientInfo::new("codex-client", env!("CARGO_PKG_VERSION")));
    peer.call::<client::Initialize>(&hello).await?;
    peer.notify::<client::Initialized>(&()).await?;

    let settings = ThreadStartParams::new()
        .with_cwd(std::env::current_dir()?.to_string_lossy())
        .with_approval_policy(AskForApproval::Untrusted)
        .with_sandbox(SandboxMode::WorkspaceWrite);
    let thread = peer.call::<client::ThreadStart>(&settings).await?.thread;
    let input = vec![UserInput::Text(UserInputText::new(prompt))];
    peer.call::<client::TurnStart>(&TurnStartParams::new(input, thread.id)).await?;

    let turn = follow(incoming).await?;
    peer.close().await?;
    match (turn.status, turn.error.into_option()) {
        (TurnStatus::Completed, _) => Ok(()),
        (_, Some(error)) => Err(error.message.into()),
        (status, None) => Err(format!("the turn is {status}").into()),
    }
}

/// Shows what happens until the turn ends.
async fn follow(mut incoming: Incoming) -> Result<Turn> {
    while let Some(event) = incoming.next().await {
        match event {
            Event::Request(request) => answer(request).await?,
            Event::Notification(notification) => match notification.decode()? {
                ServerNotification::ItemCompleted(completed, _) => show(&completed.item),
                ServerNotification::TurnCompleted(completed, _) => return Ok(completed.turn),
                _ => {}
            },
            Event::Fault(fault) => eprintln!("{fault}"),
        }
    }
    Err("Codex ended before the turn did".into())
}

fn show(item: &ThreadItem) {
    match item {
        ThreadItem::AgentMessage(message) => println!("codex: {}", message.text),
        ThreadItem::CommandExecution(command) => println!("command: {}", command.status),
        _ => {}
    }
}

async fn answer(request: IncomingRequest) -> Result<()> {
    let ServerRequest::ItemCommandExecutionRequestApproval { params, .. } = request.decode()? else {
        let error = ErrorObject::method_not_found(request.method());
        request.fail(error);
        return Ok(());
    };
    print!("Run {:?}? [y/N] ", params.command.as_deref().unwrap_or_default());
    io::stdout().flush()?;
    let line = tokio::task::spawn_blocking(|| io::stdin().lines().next()).await?.transpose()?;
    let decision = if line.as_deref() == Some("y") { Decision::Accept } else { Decision::Decline };
    let response = CommandExecutionRequestApprovalResponse { decision };
    request.reply::<server::ItemCommandExecutionRequestApproval>(Ok(response));
    Ok(())
}
