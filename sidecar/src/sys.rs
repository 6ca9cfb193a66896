//! The system calls that have no safe binding. This is the only `unsafe` code in the workspace.

#![allow(unsafe_code)]

use std::ffi::{CStr, OsString};
use std::os::unix::ffi::OsStringExt;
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

/// The user's name, found as zsh finds it for `LOGNAME`.
pub fn login_name() -> Option<OsString> {
    // SAFETY: both calls give null, or static data that is valid until the next such call, which nothing else makes.
    let name = unsafe {
        match libc::getlogin() {
            name if !name.is_null() && *name != 0 => CStr::from_ptr(name),
            _ => CStr::from_ptr(libc::getpwuid(libc::getuid()).as_ref()?.pw_name),
        }
    };
    Some(OsString::from_vec(name.to_bytes().into()))
}

/// Tracing other processes, as ptrace(2) describes it.
#[cfg(target_os = "linux")]
pub mod trace {
    use std::os::unix::thread::JoinHandleExt;
    use std::thread::JoinHandle;

    use rustix::io::Result;

    use super::retry;

    /// Ignored by default, so a handler that does nothing changes nothing else.
    const WAKE_SIGNAL: libc::c_int = libc::SIGURG;

    /// The requests that take a number, and no pointer.
    pub enum Request {
        Seize { options: i32 },
        Interrupt,
        Listen,
        Continue { signal: i32 },
        ContinueToSyscall { signal: i32 },
        Detach { signal: i32 },
    }

    pub fn request(thread: u32, request: Request) -> Result<()> {
        let (request, number) = match request {
            Request::Seize { options } => (libc::PTRACE_SEIZE, options),
            Request::Interrupt => (libc::PTRACE_INTERRUPT, 0),
            Request::Listen => (libc::PTRACE_LISTEN, 0),
            Request::Continue { signal } => (libc::PTRACE_CONT, signal),
            Request::ContinueToSyscall { signal } => (libc::PTRACE_SYSCALL, signal),
            Request::Detach { signal } => (libc::PTRACE_DETACH, signal),
        };
        // SAFETY: none of these requests touches this process's memory.
        retry(|| unsafe { libc::ptrace(request, thread, 0_usize, number as usize) })
    }

    /// The id that a process, which is stopped after an exec, had before it.
    pub fn former_id(process: u32) -> Result<u32> {
        let mut id: libc::c_ulong = 0;
        // SAFETY: this request writes one `c_ulong`.
        retry(|| unsafe { libc::ptrace(libc::PTRACE_GETEVENTMSG, process, 0_usize, &raw mut id) })?;
        Ok(id as u32)
    }

    /// The general registers of a stopped thread. `None` unless they are `COUNT` of 64 bits.
    pub fn registers<const COUNT: usize>(thread: u32) -> Option<[u64; COUNT]> {
        let (mut registers, set) = ([0; COUNT], libc::NT_PRSTATUS as usize);
        let mut buffer = libc::iovec { iov_base: registers.as_mut_ptr().cast(), iov_len: 8 * COUNT };
        // SAFETY: this request writes at most `iov_len` bytes to `registers`, and their number to `buffer`.
        retry(|| unsafe { libc::ptrace(libc::PTRACE_GETREGSET, thread, set, &raw mut buffer) }).ok()?;
        (buffer.iov_len == 8 * COUNT).then_some(registers)
    }

    pub fn change_blocked_signals(thread: u32, change: impl FnOnce(u64) -> u64) -> Result<()> {
        let (mut blocked, size) = (0_u64, size_of::<u64>());
        // SAFETY: this request writes `size` bytes.
        retry(|| unsafe { libc::ptrace(libc::PTRACE_GETSIGMASK, thread, size, &raw mut blocked) })?;
        blocked = change(blocked);
        // SAFETY: this request reads `size` bytes.
        retry(|| unsafe { libc::ptrace(libc::PTRACE_SETSIGMASK, thread, size, &raw const blocked) })
    }

    /// Lets [`wake`] fail this thread's `wait` with `EINTR`.
    pub fn allow_waking() {
        extern "C" fn do_nothing(_: libc::c_int) {}
        // SAFETY: zeroes are an action with no flags and an empty set, and the handler does nothing.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = do_nothing as *const () as usize;
            libc::sigaddset(&mut action.sa_mask, WAKE_SIGNAL);
            libc::sigaction(WAKE_SIGNAL, &action, std::ptr::null_mut());
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &action.sa_mask, std::ptr::null_mut());
        }
    }

    pub fn wake(thread: &JoinHandle<()>) {
        // SAFETY: while its handle lives, a thread is neither joined nor detached, so its id is valid.
        unsafe { libc::pthread_kill(thread.as_pthread_t() as libc::pthread_t, WAKE_SIGNAL) };
    }
}

/// Seccomp user notification, as seccomp_unotify(2) describes it.
#[cfg(target_os = "linux")]
pub mod seccomp {
    use std::io;
    use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};

    use libc::{seccomp_notif, seccomp_notif_resp, sock_filter, sock_fprog};
    use rustix::io::Errno;
    use tokio::io::Interest;
    use tokio::io::unix::AsyncFd;

    use super::retry;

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
}

/// Repeats a system call for as long as a signal interrupts it.
#[cfg(target_os = "linux")]
fn retry<T: Into<i64>>(mut call: impl FnMut() -> T) -> rustix::io::Result<()> {
    use rustix::io::{Errno, retry_on_intr};
    retry_on_intr(|| match call().into() {
        -1 => Err(Errno::from_io_error(&std::io::Error::last_os_error()).unwrap_or(Errno::IO)),
        _ => Ok(()),
    })
}
