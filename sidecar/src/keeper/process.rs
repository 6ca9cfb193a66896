//! The keeper process itself.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::io::retry_on_intr;
use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, wait};

use super::{Launch, Start, descriptors, file_limit, orphans};
use crate::{line, sys};

/// Runs and supervises one command. Standard input is the socket to the sidecar.
pub fn main() -> io::Result<()> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let streams = descriptors::receive(&socket)?.try_into().map_err(|_| io::ErrorKind::InvalidInput)?;
    let mut stops = BufReader::new(socket.try_clone()?);
    let launch: Launch = line::read_blocking(&mut stops)?;
    // A report fails only if the sidecar is gone, and then the cleaning up matters all the more.
    let report = |line: Vec<u8>| drop((&socket).write_all(&line));

    let status = match start(&launch, streams, &socket) {
        Ok(leader) => {
            report(line::encode(&Start::Ok(()))?);
            Some(keep(leader, stops))
        }
        Err(message) => {
            report(line::encode(&Start::Err(message))?);
            None
        }
    };
    if let Some(folder) = &launch.scratch {
        let _ = std::fs::remove_dir_all(folder);
    }
    if let Some(status) = status {
        report(line::encode(&status?)?);
    }
    Ok(())
}

fn start(launch: &Launch, [stdin, stdout, stderr]: [OwnedFd; 3], socket: &UnixStream) -> Result<Pid, String> {
    // The listener is closed before the command starts, so that its calls fail if the sidecar dies.
    let listener = if launch.seccomp { crate::gate::install_filter().map(Some) } else { Ok(None) };
    let sent = descriptors::send(socket, &Vec::from_iter(listener.iter().flatten().map(AsFd::as_fd)));
    drop(listener?);
    sent.and_then(|()| orphans::adopt()).map_err(|error| error.to_string())?;

    std::env::set_current_dir(&launch.cwd)
        .map_err(|error| format!("cannot enter the folder `{}`: {error}", launch.cwd.display()))?;
    file_limit::set(launch.file_limit);
    let mut command = Command::new(&launch.program);
    command.arg0(&launch.name).args(&launch.arguments).env_clear().envs(&launch.env);
    command.stdin(stdin).stdout(stdout).stderr(stderr);
    sys::lead_session(&mut command, launch.terminal);
    let child =
        command.spawn().map_err(|error| format!("cannot start `{}`: {error}", launch.program.display()))?;
    Ok(Pid::from_child(&child))
}

/// Waits for `leader`, kills what it leaves, and gives its wait status.
fn keep(leader: Pid, stops: impl BufRead + Send + 'static) -> io::Result<i32> {
    let forwarding = std::thread::Builder::new().spawn(move || forward_stops(leader, stops));
    let status = forwarding.and_then(|_| reap_until(leader));
    let _ = kill_process_group(leader, Signal::KILL);
    orphans::kill_all();
    status
}

fn reap_until(leader: Pid) -> io::Result<i32> {
    loop {
        if let Some((child, status)) = retry_on_intr(|| wait(WaitOptions::empty()))?
            && child == leader
        {
            return Ok(status.as_raw());
        }
    }
}

fn forward_stops(leader: Pid, mut stops: impl BufRead) {
    while let Ok(Some(signal)) = line::read_blocking(&mut stops).map(Signal::from_named_raw) {
        let _ = kill_process_group(leader, signal);
    }
    let _ = kill_process_group(leader, Signal::KILL);
}
