//! The process behind a trapped call, seen through `/proc`.

use std::ffi::OsString;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use procfs::FromRead;
use procfs::process::{Stat, StatFlags, Status};
use rustix::fs::{self, Mode, OFlags};
use rustix::io::{Errno, Result};

use super::memory::Memory;

/// A thread that waits in a trapped call. Whatever cannot be learnt about it is `EACCES`: a denial.
pub struct Caller {
    thread: u32,
    folder: OwnedFd,
}

/// A process between two execs. It stays the same across one that fails, and changes with one that
/// succeeds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Image {
    thread: u32,
    start_time: u64,
    only_forked: bool,
    stack: u64,
}

impl Caller {
    /// Looks a thread up. Its id may have been reused, unless the call still waits afterwards.
    pub fn new(thread: u32) -> Result<Self> {
        let folder = fs::open(format!("/proc/{thread}"), OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
        Ok(Self { thread, folder: folder.map_err(|_| Errno::ACCESS)? })
    }

    /// What it is running now.
    pub fn image(&self) -> Result<Image> {
        let stat: Stat = self.parse("stat")?;
        let only_forked = stat.flags & StatFlags::PF_FORKNOEXEC.bits() != 0;
        Ok(Image { thread: self.thread, start_time: stat.starttime, only_forked, stack: stat.startstack })
    }

    /// Its memory.
    pub fn memory(&self) -> Result<Memory> {
        Ok(Memory::new(self.open("mem", OFlags::RDONLY)?.into()))
    }

    /// The path of its current folder.
    pub fn cwd(&self) -> Result<PathBuf> {
        let path = fs::readlinkat(&self.folder, "cwd", Vec::new()).map_err(|_| Errno::ACCESS)?;
        Ok(OsString::from_vec(path.into_bytes()).into())
    }

    /// Its root folder.
    pub fn root(&self) -> Result<OwnedFd> {
        self.open("root", OFlags::PATH)
    }

    /// The file that it has open as `descriptor`, or its current folder for `AT_FDCWD`.
    pub fn file(&self, descriptor: i32) -> Result<OwnedFd> {
        match descriptor {
            libc::AT_FDCWD => self.open("cwd", OFlags::PATH),
            _ => self.open(&format!("fd/{descriptor}"), OFlags::PATH).map_err(|_| Errno::BADF),
        }
    }

    /// What `/proc/self` is for it.
    pub fn process_folder(&self) -> Result<OwnedFd> {
        Ok(Self::new(self.parse::<Status>("status")?.tgid.cast_unsigned())?.folder)
    }

    /// What `/proc/thread-self` is for it.
    pub fn thread_folder(&self) -> Result<OwnedFd> {
        let path = format!("task/{}", self.thread);
        fs::openat(self.process_folder()?, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
    }

    fn parse<T: FromRead>(&self, name: &str) -> Result<T> {
        T::from_read(std::fs::File::from(self.open(name, OFlags::RDONLY)?)).map_err(|_| Errno::ACCESS)
    }

    fn open(&self, name: &str, flags: OFlags) -> Result<OwnedFd> {
        fs::openat(&self.folder, name, flags | OFlags::CLOEXEC, Mode::empty()).map_err(|_| Errno::ACCESS)
    }
}
