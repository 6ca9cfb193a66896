//! The sidecar's end of a keeper.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use tokio::io::{AsyncWriteExt, BufReader, Interest};
use tokio::net::UnixStream;
use tokio::net::unix::{OwnedReadHalf, OwnedWriteHalf};
use tokio::process::{Child, Command};

use super::{Launch, NAME, Start, descriptors, orphans};
use crate::line;

/// What a keeper reports.
pub struct Keeper {
    process: Child,
    reports: BufReader<OwnedReadHalf>,
}

/// Signals a keeper's command, and kills it when dropped.
pub struct Stopper {
    keeper: Option<Pid>,
    stops: OwnedWriteHalf,
}

impl Keeper {
    /// Has a new keeper start `launch` on `streams`. Under seccomp this also gives the filter's
    /// listener, which has to be served before the start can finish.
    pub async fn spawn(
        launch: Launch,
        streams: [OwnedFd; 3],
    ) -> io::Result<(Self, Stopper, Option<OwnedFd>)> {
        let (mut socket, theirs) = UnixStream::pair()?;
        descriptors::send(&socket, &streams.each_ref().map(AsFd::as_fd))?;
        drop(streams);
        let process = spawn_process(theirs)?;
        socket.write_all(&line::encode(&launch)?).await?;
        let listener = socket.async_io(Interest::READABLE, || descriptors::receive(&socket)).await?.pop();

        let (reports, stops) = socket.into_split();
        let keeper = process.id().and_then(|id| Pid::from_raw(id.cast_signed()));
        Ok((
            Self { process, reports: BufReader::with_capacity(256, reports) },
            Stopper { keeper, stops },
            listener,
        ))
    }

    /// Waits until the command runs, or has failed to.
    pub async fn started(&mut self) -> Start {
        line::read(&mut self.reports).await.unwrap_or_else(|_| Err("the command's keeper was killed".into()))
    }

    /// Waits until the keeper is gone, and gives the command's status.
    pub async fn finished(&mut self) -> ExitStatus {
        let status = line::read(&mut self.reports).await;
        let _ = self.process.wait().await;
        ExitStatus::from_raw(status.unwrap_or(Signal::KILL.as_raw()))
    }

    /// If the keeper was killed, kills its processes, which the sidecar has adopted.
    pub async fn clean_up(mut self) {
        if !self.process.wait().await.is_ok_and(|keeper| keeper.success()) {
            let _ = tokio::task::spawn_blocking(orphans::kill_all).await;
        }
    }
}

impl Stopper {
    /// Signals the command's process group, unless it has ended.
    pub async fn send(&mut self, signal: Signal) {
        if let Ok(line) = line::encode(&signal.as_raw()) {
            let _ = self.stops.write_all(&line).await;
        }
        // A command can stop its keeper like any other process.
        if let Some(keeper) = self.keeper {
            let _ = kill_process(keeper, Signal::CONT);
        }
    }
}

fn spawn_process(socket: UnixStream) -> io::Result<Child> {
    let socket = socket.into_std()?;
    socket.set_nonblocking(false)?;
    // The link still works after an upgrade has replaced this program's file.
    let program = if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    // In a group of its own, the keeper survives a signal to the sidecar's group.
    Command::new(program)
        .arg0(NAME)
        .process_group(0)
        .stdin(OwnedFd::from(socket))
        .stdout(Stdio::null())
        .spawn()
}
