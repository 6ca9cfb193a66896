//! `wiredrift record`: stands between a client and a stdio server, and writes down what they say.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::ValueHint;

use crate::{Error, Result};

/// What to record, and where.
#[derive(clap::Args)]
pub struct Args {
    /// The recording to write, which only you can read
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,

    /// Replace FILE if it exists
    #[arg(long)]
    force: bool,

    /// The server's program and its arguments
    #[arg(last = true, required = true)]
    server: Vec<OsString>,
}

/// Runs the server, and ends the process as the server ends. It returns only with an error.
#[cfg(unix)]
pub fn run(Args { file, force, server }: Args) -> Result<()> {
    use std::path::Path;

    use crate::judge::traffic::{Recorder, Relay, exit_like};

    let refuse = |message: &str, help: &str| Err(Error::new(message).at(file.display()).help(help));
    let unwritable = |error| Error::new(format!("cannot write the recording: {error}")).at(file.display());
    match file.symlink_metadata() {
        Ok(found) if !found.is_file() => {
            return refuse("the recording's path is a link, a folder or a device", "name a new file");
        }
        Ok(_) if !force => {
            return refuse("the file exists", "name a new file, or add `--force` to replace it");
        }
        _ if file == Path::new("-") => return refuse("standard output is the server's", "name a new file"),
        _ => {}
    }

    // A new private file is renamed over the path, which follows no link and keeps no old permissions. That happens
    // once the server runs, so that a mistyped command neither leaves nor replaces a recording.
    let folder = file.parent().unwrap_or(Path::new(""));
    let new = tempfile::Builder::new().prefix(".wiredrift-").tempfile_in(folder).map_err(unwritable)?;
    let program = &server[0];
    let relay = Relay::start(std::process::Command::new(program).args(&server[1..]))
        .map_err(|error| Error::new(format!("cannot start the server: {error}")).at(program.display()))?;
    let placed = if force { new.persist(&file) } else { new.persist_noclobber(&file) };
    let recorder = Recorder::new(placed.map_err(|failed| unwritable(failed.error))?);

    let (status, recorded) =
        relay.run(recorder).map_err(|error| Error::new(format!("cannot relay the traffic: {error}")))?;
    recorded.map_err(|error| {
        unwritable(error).help(format!("it is cut short; the server ended with {status}"))
    })?;
    exit_like(status)
}

/// Refuses: there are no such signals or file modes here.
#[cfg(not(unix))]
pub fn run(_: Args) -> Result<()> {
    Err(Error::new("`record` needs a Unix system").help("run it under WSL"))
}
