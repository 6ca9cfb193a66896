//! The process behind a trapped call, seen through `/proc`.
//!
//! Each file of a new process there is costly to open, so an ordinary exec needs only `root` and `cwd`.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use procfs::FromRead;
use procfs::process::{Stat, StatFlags, Status, all_processes};
use rustix::fs::{self, Mode, OFlags};
use rustix::io::{Errno, Result};

/// A thread that waits in a trapped call. A lookup that fails gives `EACCES`, which denies the call.
pub struct Caller {
    thread: u32,
    folder: OwnedFd,
    pub root: OwnedFd,
}

/// Tells a thread from a later one with the same id, and from itself after an exec.
#[derive(Clone, Copy, PartialEq)]
pub struct ThreadStart {
    /// Its start time, in clock ticks since the system started.
    pub tick: u64,
    /// Whether it has forked and not yet called exec.
    only_forked: bool,
}

impl Caller {
    /// Looks a thread up. Its id may have been reused, unless the call still waits afterwards.
    pub fn new(thread: u32) -> Result<Self> {
        let folder = open(fs::CWD, &format!("/proc/{thread}"), OFlags::PATH)?;
        Ok(Self { thread, root: open(&folder, "root", OFlags::PATH)?, folder })
    }

    pub fn start(&self) -> Result<ThreadStart> {
        let stat: Stat = self.parse("stat")?;
        Ok(ThreadStart {
            tick: stat.starttime,
            only_forked: stat.flags & StatFlags::PF_FORKNOEXEC.bits() != 0,
        })
    }

    pub fn cwd(&self) -> Result<PathBuf> {
        let path = fs::readlinkat(&self.folder, "cwd", Vec::new()).map_err(|_| Errno::ACCESS)?;
        Ok(OsString::from_vec(path.into_bytes()).into())
    }

    /// The file that it has open as `descriptor`, or its current folder for `AT_FDCWD`.
    pub fn file(&self, descriptor: i32) -> Result<OwnedFd> {
        match descriptor {
            libc::AT_FDCWD => open(&self.folder, "cwd", OFlags::PATH),
            _ => open(&self.folder, &format!("fd/{descriptor}"), OFlags::PATH).map_err(|_| Errno::BADF),
        }
    }

    /// What `/proc/self` is for it.
    pub fn process_folder(&self) -> Result<OwnedFd> {
        Ok(Self::new(self.parse::<Status>("status")?.tgid.cast_unsigned())?.folder)
    }

    /// What `/proc/thread-self` is for it.
    pub fn thread_folder(&self) -> Result<OwnedFd> {
        open(self.process_folder()?, &format!("task/{}", self.thread), OFlags::PATH)
    }

    /// The file that it runs.
    pub fn executable(&self) -> Result<OwnedFd> {
        open(&self.folder, "exe", OFlags::PATH)
    }

    /// The strings of its `cmdline` or `environ`.
    pub fn strings(&self, name: &str) -> Result<Vec<OsString>> {
        let mut bytes = Vec::new();
        File::from(open(&self.folder, name, OFlags::RDONLY)?)
            .read_to_end(&mut bytes)
            .map_err(|_| Errno::ACCESS)?;
        let strings = bytes.split_inclusive(|&byte| byte == 0);
        Ok(strings.map(|string| OsString::from_vec(string[..string.len() - 1].into())).collect())
    }

    pub fn handles(&self, signal: i32) -> bool {
        self.parse::<Status>("status").is_ok_and(|status| status.sigcgt & signal_bit(signal) != 0)
    }

    /// Whether a signal is pending that will end it.
    pub fn has_fatal_signal(&self) -> bool {
        use libc::{SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
        let harmless = [SIGCHLD, SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH];
        let harmless: u64 = harmless.into_iter().map(signal_bit).sum();
        self.parse::<Status>("status").is_ok_and(|status| {
            (status.sigpnd | status.shdpnd) & !(harmless | status.sigblk | status.sigign | status.sigcgt) != 0
        })
    }

    /// The sidecar's id for the thread that has the id `id` in the caller's PID namespace.
    pub fn thread_known_as(&self, id: u32) -> Option<u32> {
        let depth = self.parse::<Status>("status").ok()?.nspid.map_or(1, |ids| ids.len());
        if depth == 1 {
            return Some(id);
        }
        let namespace = |thread: u32| std::fs::read_link(format!("/proc/{thread}/ns/pid")).ok();
        let threads = all_processes().ok()?.flatten().filter_map(|process| process.tasks().ok()).flatten();
        let mut threads =
            threads.flatten().filter_map(|thread| Some((thread.tid, thread.status().ok()?.nspid?)));
        let (thread, _) = threads.find(|(thread, ids)| {
            ids.last() == Some(&id.cast_signed())
                && namespace(thread.cast_unsigned()) == namespace(self.thread)
        })?;
        Some(thread.cast_unsigned())
    }

    fn parse<T: FromRead>(&self, name: &str) -> Result<T> {
        T::from_read(File::from(open(&self.folder, name, OFlags::RDONLY)?)).map_err(|_| Errno::ACCESS)
    }
}

/// A signal's bit in a set of signals.
pub fn signal_bit(signal: i32) -> u64 {
    1 << (signal - 1)
}

fn open(folder: impl AsFd, name: &str, flags: OFlags) -> Result<OwnedFd> {
    fs::openat(folder, name, flags | OFlags::CLOEXEC, Mode::empty()).map_err(|_| Errno::ACCESS)
}
