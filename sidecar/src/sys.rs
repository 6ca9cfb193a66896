//! The system calls that have no safe binding. This is the only `unsafe` code in the workspace.

#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;

/// Sets close-on-exec on every inherited file but the standard three, so that commands do not get them.
pub fn close_inherited_files_on_exec() -> std::io::Result<()> {
    let listing = if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" };
    let descriptors =
        std::fs::read_dir(listing)?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    for descriptor in descriptors.filter(|&descriptor| descriptor > libc::STDERR_FILENO) {
        // SAFETY: this touches no memory, and no code here relies on a child inheriting a file.
        unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
    }
    Ok(())
}

/// Makes `command` lead a session of its own. With `terminal`, its input is its controlling terminal.
pub fn lead_session(command: &mut Command, terminal: bool) {
    let lead = move || {
        rustix::process::setsid()?;
        if terminal {
            rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
        }
        Ok(())
    };
    // SAFETY: between fork and exec, the closure makes two system calls and takes no lock or memory.
    unsafe { command.pre_exec(lead) };
}

/// Seccomp user notification, as seccomp_unotify(2) describes it.
#[cfg(target_os = "linux")]
pub mod seccomp {
    use std::io;
    use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

    use libc::{seccomp_notif, seccomp_notif_resp, sock_filter, sock_fprog};
    use rustix::io::{Errno, retry_on_intr};
    use tokio::io::Interest;
    use tokio::io::unix::AsyncFd;

    /// Puts this thread and all that it starts under `filter`, and gives the filter's listener.
    pub fn install(filter: &[sock_filter]) -> io::Result<OwnedFd> {
        let len = filter.len().try_into().map_err(io::Error::other)?;
        let program = sock_fprog { len, filter: filter.as_ptr().cast_mut() };
        // Without the second flag, any signal would fail or repeat a call that waits for its answer.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: `program` describes a live slice, which the kernel only copies.
        match unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program) } {
            -1 => Err(io::Error::last_os_error()),
            // SAFETY: the call returned a new descriptor, which nothing else owns.
            listener => Ok(unsafe { OwnedFd::from_raw_fd(listener as RawFd) }),
        }
    }

    /// Fills `buffer` from the memory of another process.
    pub fn read_memory(thread: u32, address: u64, buffer: &mut [u8]) -> io::Result<()> {
        let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        let remote = libc::iovec { iov_base: address as *mut _, iov_len: buffer.len() };
        // SAFETY: in this process, the kernel writes only to `buffer`.
        let length = unsafe { libc::process_vm_readv(thread.cast_signed(), &local, 1, &remote, 1, 0) };
        if length == buffer.len().cast_signed() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
    }

    /// Where the system calls that a filter traps wait for an answer.
    pub struct Listener(AsyncFd<OwnedFd>);

    impl Listener {
        /// Takes over a descriptor that [`install`] gave.
        pub fn new(listener: OwnedFd) -> io::Result<Self> {
            // From Linux 6.6 on, caller and listener can take turns on one processor, which is quicker.
            const SYNC_WAKE_UP: libc::c_ulong = 1;
            // SAFETY: this request takes its flags by value.
            unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP) };
            // SAFETY: an `OwnedFd` stays open, and the same, until it is dropped.
            Ok(Self(unsafe { AsyncFd::register_with_interest(listener, Interest::READABLE) }?))
        }

        pub fn descriptor(&self) -> &AsyncFd<OwnedFd> {
            &self.0
        }

        /// Takes the next call. Blocks if there is none.
        pub fn receive(&self) -> Result<seccomp_notif, Errno> {
            // SAFETY: the type is all integers, and the kernel wants it zeroed.
            let mut call: seccomp_notif = unsafe { std::mem::zeroed() };
            // SAFETY: this request writes one `seccomp_notif`.
            retry(|| unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) })?;
            Ok(call)
        }

        /// Whether the call `id` still waits, so that its thread's id has not been reused.
        pub fn is_waiting(&self, id: u64) -> bool {
            // SAFETY: this request reads one `u64`.
            retry(|| unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &id) })
                .is_ok()
        }

        pub fn send(&self, mut answer: seccomp_notif_resp) -> Result<(), Errno> {
            // SAFETY: this request reads one `seccomp_notif_resp`.
            retry(|| unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut answer) })
        }
    }

    /// Repeats a system call for as long as a signal interrupts it.
    fn retry(mut call: impl FnMut() -> libc::c_int) -> Result<(), Errno> {
        retry_on_intr(|| match call() {
            -1 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
            _ => Ok(()),
        })
    }
}
