//! Runs a host's commands, and asks the host before each program that they start.
//!
//! - [`server`] answers the host's requests, which come over [`link`].
//! - [`exec`] runs one command: its start, input, output and end.
//! - [`keeper`] is the process under which a command runs, and which kills what it leaves.
//! - [`gate`] pauses each program's start, and [`approver`] gets the verdict on it.
//! - [`program`] is what that verdict covers: files, arguments, folder and environment.

mod approver;
mod exec;
mod gate;
mod keeper;
mod line;
mod link;
mod program;
mod server;
mod session;
mod sys;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;

use crate::link::Link;
use crate::server::Server;
use crate::session::Session;

/// Runs a host's commands, and asks the host before each program that they start.
///
/// The host starts this program and speaks JSON-RPC 2.0 with it, one frame a line, on standard input
/// and output. Closing that input kills every command.
#[derive(Parser)]
#[command(version, after_help = EXAMPLE)]
struct Options {
    /// The shell that a command's first word `zsh` means [default: zsh on PATH]
    #[arg(long, value_name = "PATH")]
    zsh_path: Option<PathBuf>,
    /// How programs are held back
    #[arg(long, value_enum, default_value_t = gate::Kind::BEST)]
    gate: gate::Kind,
    /// Kill every command and exit when the host has read nothing for this long while output waits
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    stall_timeout: u32,
}

const EXAMPLE: &str = r#"Example:
  echo '{"jsonrpc":"2.0","id":1,"method":"zsh/initialize","params":{"sessionId":"s"}}' | zsh-sidecar"#;

/// The status after a session that ended badly.
const BROKEN: u8 = 1;
/// The status when no session could begin.
const CANNOT_RUN: u8 = 2;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let own_path = Path::new(arguments.first().map(OsString::as_os_str).unwrap_or_default());
    let outcome = match own_path.file_name().and_then(|name| name.to_str()) {
        // A keeper fails only when the sidecar is gone, and then there is nobody to tell.
        Some(keeper::NAME) => return keeper::main().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS),
        Some(gate::wrapper::NAME) => return gate::wrapper::main(own_path, &arguments[1..]),
        _ => serve(Options::parse()),
    };
    let (status, message) = match outcome {
        Ok(Ok(())) => return ExitCode::SUCCESS,
        Ok(Err(message)) => (BROKEN, message),
        Err(error) => (CANNOT_RUN, error.to_string()),
    };
    log(message);
    ExitCode::from(status)
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not panic if the host has closed that.
fn log(message: impl Display) {
    let _ = io::stderr().write_all(format!("zsh-sidecar: {message}\n").as_bytes());
}

/// Runs on one thread, so that an approval needs no switch between threads.
#[tokio::main(flavor = "local")]
async fn serve(options: Options) -> io::Result<server::SessionResult> {
    let zsh = find_zsh(options.zsh_path)?;
    options.gate.check(zsh.as_deref()).await?;
    sys::close_inherited_files_on_exec()?;
    // In case a command kills its keeper.
    keeper::orphans::adopt()?;
    let mut link = Link::open(Duration::from_secs(options.stall_timeout.into()))?;
    let session = Session::new(link.incoming.peer().clone(), options.gate, zsh, keeper::file_limit::raise());
    Ok(Server::new(session)?.run(&mut link.incoming).await)
}

/// A shell that was named has to exist. Otherwise a missing zsh fails only the commands that need it.
fn find_zsh(named: Option<PathBuf>) -> io::Result<Option<PathBuf>> {
    let found = which::which(named.as_deref().unwrap_or(Path::new("zsh"))).ok();
    if let (Some(path), None) = (named, &found) {
        return Err(io::Error::other(format!("--zsh-path: `{}` is not an executable file", path.display())));
    }
    found.map(std::path::absolute).transpose()
}
