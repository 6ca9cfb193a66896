//! Taking trapped calls without blocking, and answering them.

use std::io;

use libc::{seccomp_notif, seccomp_notif_resp};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};

pub use crate::sys::seccomp::Listener;

/// What becomes of a trapped call.
pub enum Answer {
    /// The kernel carries it out.
    Continue,
    /// It returns 0, having done nothing.
    Succeed,
    Fail(Errno),
    /// The caller takes the signal or ptrace stop that is pending, and then makes the call again.
    Restart,
}

/// The kernel's own error for a call that must be restarted. With nothing pending, the caller would see it.
const ERESTARTNOINTR: i32 = 513;

impl Listener {
    pub async fn next(&self) -> io::Result<seccomp_notif> {
        loop {
            let mut ready = self.descriptor().readable().await?;
            // Receiving ignores O_NONBLOCK, so poll first.
            let mut state = [PollFd::new(self.descriptor(), PollFlags::IN)];
            retry_on_intr(|| poll(&mut state, Some(&Timespec::default())))?;
            match state[0].revents() {
                events if events.contains(PollFlags::IN) => match self.receive() {
                    // The caller was killed in the meantime.
                    Err(Errno::NOENT) => {}
                    call => return Ok(call?),
                },
                // No process is left under the filter.
                events if events.contains(PollFlags::HUP) => return std::future::pending().await,
                // A signal interrupted the poll.
                events if events.contains(PollFlags::ERR) => {}
                _ => ready.clear_ready(),
            }
        }
    }

    /// Answers the call `id`, unless its caller has been killed.
    pub fn answer(&self, id: u64, answer: Answer) {
        let (error, flags) = match answer {
            Answer::Continue => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Succeed => (0, 0),
            Answer::Fail(errno) => (-errno.raw_os_error(), 0),
            Answer::Restart => (-ERESTARTNOINTR, 0),
        };
        let _ = self.send(seccomp_notif_resp { id, val: 0, error, flags });
    }
}
