//! `wiredrift record`: stands between a client and a stdio server, and writes down what they say.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ValueHint;

use crate::judge::traffic::{Recorder, Relay, exit_like};
use crate::{Error, Result};

/// What to record, and where.
#[derive(clap::Args)]
pub struct Args {
    /// The recording to write, which on Unix only you can read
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
pub fn run(Args { file, force, server }: Args) -> Result<()> {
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
    // Windows itself looks only for `.exe`, but npm installs a command as `.cmd`.
    #[cfg(windows)]
    let program = &which::which(program).map_or_else(|_| program.clone(), OsString::from);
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
