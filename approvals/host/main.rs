//! The reference host: an app server whose agent runs the text of each turn in zsh, and asks the
//! client before each program starts, and before a script that can do more than start programs.

use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use wiredrift_rpc::peer::Limits;
use wiredrift_rpc::transport;

mod client;
mod connection;
mod plain_script;
mod registry;
mod shell;
mod thread;
mod websocket;

use registry::Registry;
use shell::SidecarCommand;

/// Serves the app-server protocol by running each turn's text in zsh, with an approval for each program.
#[derive(Parser)]
#[command(
    name = "wiredrift-host",
    version,
    after_help = "Example:\n  wiredrift-host --listen 127.0.0.1:0 --allow-origin http://127.0.0.1:8080"
)]
struct Args {
    /// Serve WebSocket on this loopback address instead of stdio, and print the URL with its token.
    /// Port 0 takes a free one.
    #[arg(long, value_name = "ADDRESS", value_parser = websocket::loopback_address)]
    listen: Option<SocketAddr>,
    /// Let pages from this origin connect. No page may by default.
    #[arg(long, value_name = "ORIGIN", requires = "listen", value_parser = websocket::origin)]
    allow_origin: Vec<String>,
    /// How long a thread's turn and session approvals wait for a client to come back
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "listen")]
    grace: u32,
    /// The zsh-sidecar program [default: the one beside this program]
    #[arg(long, value_name = "PATH")]
    sidecar: Option<PathBuf>,
    /// The zsh to run commands in [default: the one on PATH]
    #[arg(long, value_name = "PATH")]
    zsh_path: Option<PathBuf>,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match run(Args::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

async fn run(args: Args) -> io::Result<()> {
    // Otherwise a command could reach the client's link and the token through /proc, with no approval.
    #[cfg(target_os = "linux")]
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;

    let sidecar = SidecarCommand::find(args.sidecar, args.zsh_path)?;
    let threads = Registry::new(sidecar, Duration::from_secs(args.grace.into()));
    // A client that reads nothing blocks its threads, so it is disconnected after a while.
    let limits = Limits { write_timeout: Some(Duration::from_secs(30)), ..Limits::default() };
    if let Some(address) = args.listen {
        return websocket::serve(address, args.allow_origin, limits, threads).await;
    }
    let (peer, incoming) = transport::stdio(limits);
    connection::serve(incoming, &threads).await;
    threads.close().await;
    _ = peer.close().await;
    Ok(())
}
