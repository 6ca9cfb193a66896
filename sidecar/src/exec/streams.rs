//! The pipes or the terminal between the sidecar and a command.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};

use pty_process::Size;
use pty_process::blocking::Pty;
use tokio::net::unix::pipe::{Receiver, Sender};
use wiredrift_protocol::sidecar::PtySize;

/// Both ends of a command's standard streams.
pub struct Streams {
    /// The command's input, output and error.
    pub theirs: [OwnedFd; 3],
    /// Where to write its input, if that is open.
    pub input: Option<Sender>,
    /// Standard output, or all of a terminal's.
    pub stdout: Receiver,
    /// Standard error, unless there is a terminal.
    pub stderr: Option<Receiver>,
    pub terminal: Option<Pty>,
}

impl Streams {
    /// A pipe for each stream. Without `keep_input_open`, the input is `/dev/null`.
    pub fn pipes(keep_input_open: bool) -> io::Result<Self> {
        let (their_input, input) = if keep_input_open {
            let (theirs, ours) = io::pipe()?;
            (theirs.into(), Some(Sender::from_owned_fd(ours.into())?))
        } else {
            (File::open("/dev/null")?.into(), None)
        };
        let ((stdout, their_output), (stderr, their_error)) = (io::pipe()?, io::pipe()?);
        let stdout = Receiver::from_owned_fd(stdout.into())?;
        let stderr = Some(Receiver::from_owned_fd(stderr.into())?);
        let theirs = [their_input, their_output.into(), their_error.into()];
        Ok(Self { theirs, input, stdout, stderr, terminal: None })
    }

    /// One terminal for all three.
    pub fn terminal(size: PtySize) -> io::Result<Self> {
        let (ours, theirs) = pty_process::blocking::open().map_err(io::Error::other)?;
        ours.resize(Size::new(size.rows, size.cols)).map_err(io::Error::other)?;
        rustix::io::ioctl_fionbio(&ours, true)?;
        let copy = |end: &dyn AsFd| end.as_fd().try_clone_to_owned();
        Ok(Self {
            theirs: [copy(&theirs)?, copy(&theirs)?, copy(&theirs)?],
            input: Some(Sender::from_owned_fd_unchecked(copy(&ours)?)?),
            stdout: Receiver::from_owned_fd_unchecked(copy(&ours)?)?,
            stderr: None,
            terminal: Some(ours),
        })
    }
}
