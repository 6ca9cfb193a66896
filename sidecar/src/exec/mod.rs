//! One command, from the request that starts it to the event that reports its end.

mod input;
mod job;
mod output;
mod streams;

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pty_process::Size;
use pty_process::blocking::Pty;
use rustix::process::Signal;
use tokio::sync::mpsc;
use wiredrift_protocol::sidecar::{EmptyResponse, ExecResizeParams, ExecStartParams, error_code};
use wiredrift_rpc::ErrorObject;

use self::job::Job;
use self::streams::Streams;
use crate::gate::{Gate, Settings};
use crate::keeper::Launch;
use crate::session::Session;

/// The controls of a command.
pub struct Exec {
    pub input: input::Queue,
    terminal: Option<Pty>,
    stops: mpsc::UnboundedSender<Signal>,
}

/// Checks `params` and sets a command up. Its controls work at once; it starts when the job is run.
pub fn prepare(params: ExecStartParams, session: &Session) -> Result<(Exec, Job), ErrorObject> {
    let mut arguments = params.command.into_iter();
    let name = arguments.next().ok_or_else(|| ErrorObject::invalid_params("`command` is empty"))?;
    let env = params.env.unwrap_or_default();
    if let Some(key) = env.keys().find(|key| key.is_empty() || key.contains('=')) {
        return Err(ErrorObject::invalid_params(format_args!("`env`: `{key}` cannot be a variable's name")));
    }
    let mut launch = Launch {
        program: program(&name, session)?,
        name,
        arguments: arguments.collect(),
        cwd: params.cwd.into(),
        env,
        file_limit: session.file_limit,
        terminal: params.pty.is_some(),
        seccomp: false,
        scratch: None,
    };
    let settings = Settings {
        is_zsh: session.zsh.as_ref().is_some_and(|zsh| is_same_file(zsh, &launch.program)),
        trust_startup_files: params.trust_startup_files == Some(true),
    };
    let gate = Gate::new(session.gate, &mut launch, settings).map_err(start_failed)?;

    let streams = match params.pty {
        Some(size) => Streams::terminal(size),
        None => Streams::pipes(params.stdin == Some(true)),
    };
    let Streams { theirs, input, stdout, stderr, terminal } =
        streams.map_err(|error| start_failed(format_args!("cannot open the command's streams: {error}")))?;
    let (input, writer) = input::channel(input, launch.terminal, session.input_slots.clone());
    let (stop_sender, stops) = mpsc::unbounded_channel();
    let job = Job {
        id: params.exec_id,
        reason: params.approval_reason,
        timeout: params.timeout_ms.map(Duration::from_millis),
        launch,
        gate,
        streams: theirs,
        writer,
        stdout,
        stderr,
        stops,
    };
    Ok((Exec { input, terminal, stops: stop_sender }, job))
}

fn program(name: &str, session: &Session) -> Result<PathBuf, ErrorObject> {
    if name != "zsh" {
        return Ok(name.into());
    }
    session
        .zsh
        .clone()
        .ok_or_else(|| start_failed("zsh is not on the sidecar's PATH; install it, or pass --zsh-path"))
}

/// A relative `program` never matches, since it depends on the command's folder and `PATH`.
fn is_same_file(zsh: &Path, program: &Path) -> bool {
    program.is_absolute()
        && zsh.canonicalize().is_ok_and(|zsh| program.canonicalize().is_ok_and(|file| file == zsh))
}

impl Exec {
    pub fn resize(&self, params: &ExecResizeParams) -> Result<EmptyResponse, ErrorObject> {
        let terminal =
            self.terminal.as_ref().ok_or_else(|| not_accepted("the command was started without `pty`"))?;
        terminal.resize(Size::new(params.rows, params.cols)).map_err(not_accepted)?;
        Ok(EmptyResponse {})
    }

    /// Signals the command, and kills it if it is still running a second later.
    pub fn stop(&self, signal: Signal) {
        let _ = self.stops.send(signal);
    }
}

pub fn start_failed(message: impl Display) -> ErrorObject {
    ErrorObject::new(error_code::START_FAILED, message)
}

/// The error for input or a resize that the command cannot accept.
fn not_accepted(message: impl Display) -> ErrorObject {
    ErrorObject::new(error_code::NOT_ACCEPTED, message)
}
