//! Usage: ask PATH/TO/wiredrift-host 'date && ls'

use std::{env, io};

use tokio::process::Command;
use wiredrift_approvals::{Client, Policy, describe};
use wiredrift_protocol::app_server::{ServerNotification, ServerRequest};
use wiredrift_protocol::{ClientInfo, v2};
use wiredrift_rpc::{peer::Limits, transport};

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (host, script) = env::args().nth(1).zip(env::args().nth(2)).ok_or("usage: ask HOST SCRIPT")?;
    let (peer, incoming, mut host) = transport::child(&mut Command::new(host), Limits::default())?;

    let ask = |request: ServerRequest| {
        let ServerRequest::CommandExecutionRequestApproval { params, .. } = &request else {
            return Policy::DenyAll.answer(&request);
        };
        // The lock keeps each question next to its answer.
        let mut keyboard = io::stdin().lines();
        let (program, command) = (params.program.clone(), params.command.clone());
        params.details.iter().flat_map(describe).for_each(|line| eprintln!("{line}"));
        eprintln!("Run {:?} as {:?}? [y/N]", program.unwrap_or_default(), command.unwrap_or_default());
        match keyboard.next() {
            Some(Ok(line)) if line == "y" => Policy::AllowAll.answer(&request),
            _ => Policy::ReadOnly.answer(&request),
        }
    };
    let info = ClientInfo { name: "ask".into(), title: None, version: "1".into() };
    let client = Client::connect_with((peer, incoming), info, ask).await?;
    client.on_notification(|notification| {
        if let ServerNotification::CommandExecutionOutputDelta(output) = notification {
            print!("{}", output.delta);
        }
    });

    let thread = client.start_thread(&v2::ThreadStartParams::default()).await?;
    let turn = client.run_turn(&thread.id, &script).await?;
    client.peer().close().await?;
    host.wait().await?;
    turn.error.map_or(Ok(()), |error| Err(error.message.into()))
}
