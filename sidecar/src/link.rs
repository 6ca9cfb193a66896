//! The connection to the host, on standard input and output.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Duration;

use rustix::fs::{FileType, OFlags, fcntl_getfl, fcntl_setfl, fstat};
use rustix::stdio::{stdin, stdout};
use tokio::net::unix::pipe;
use wiredrift_rpc::peer::{Incoming, Limits};
use wiredrift_rpc::transport;

/// The longest frame, and the most that may queue up from the host.
const FRAME_BYTES: usize = 8 << 20;

/// How many requests may be open in each direction.
pub const OPEN_REQUESTS: usize = 1024;

pub struct Link {
    /// What the host sends, and the peer for sending to it.
    pub incoming: Incoming,
    /// The flags to restore on drop, since other processes may share the streams.
    original_flags: Vec<(BorrowedFd<'static>, OFlags)>,
}

impl Link {
    /// Connects. The link closes if the host reads nothing for `stall_timeout` while output waits.
    pub fn open(stall_timeout: Duration) -> io::Result<Self> {
        let limits = Limits {
            frame_bytes: FRAME_BYTES,
            backlog_bytes: FRAME_BYTES,
            in_flight: OPEN_REQUESTS,
            write_timeout: Some(stall_timeout),
            ..Limits::default()
        };
        if !(can_poll(stdin())? && can_poll(stdout())?) {
            return Ok(Self { incoming: transport::stdio(limits).1, original_flags: Vec::new() });
        }
        // `stdio` reads and writes on other threads, which would double the cost of an approval.
        let original_flags = vec![(stdin(), fcntl_getfl(stdin())?), (stdout(), fcntl_getfl(stdout())?)];
        for &(stream, flags) in &original_flags {
            fcntl_setfl(stream, flags | OFlags::NONBLOCK)?;
        }
        let reader = pipe::Receiver::from_owned_fd_unchecked(stdin().try_clone_to_owned()?)?;
        let writer = pipe::Sender::from_owned_fd_unchecked(stdout().try_clone_to_owned()?)?;
        Ok(Self { incoming: transport::lines(reader, writer, limits).1, original_flags })
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        for &(stream, flags) in &self.original_flags {
            let _ = fcntl_setfl(stream, flags);
        }
    }
}

fn can_poll(stream: impl AsFd) -> io::Result<bool> {
    Ok(matches!(FileType::from_raw_mode(fstat(stream)?.st_mode), FileType::Fifo | FileType::Socket))
}
