//! The process behind a trapped call, seen through `/proc`.
//!
//! Each file of a new process there is costly to open, so an ordinary exec needs only `root` and `cwd`.

use std::ffi::OsString;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use procfs::FromRead;
use procfs::process::{Stat, StatFlags, Status};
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

    fn parse<T: FromRead>(&self, name: &str) -> Result<T> {
        T::from_read(std::fs::File::from(open(&self.folder, name, OFlags::RDONLY)?))
            .map_err(|_| Errno::ACCESS)
    }
}

fn open(folder: impl AsFd, name: &str, flags: OFlags) -> Result<OwnedFd> {
    fs::openat(folder, name, flags | OFlags::CLOEXEC, Mode::empty()).map_err(|_| Errno::ACCESS)
}
