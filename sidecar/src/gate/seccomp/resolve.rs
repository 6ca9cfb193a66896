//! Finding the file that a path means to another process.
//!
//! The kernel cannot do this for us: it would take the sidecar's root for an absolute link, and the
//! sidecar for `/proc/self`, which `/dev/fd` and any link of the command's making can lead to.

use std::ffi::OsStr;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use rustix::fs::{self, Access, FileType, Mode, OFlags};
use rustix::io::{Errno, Result};

use super::caller::Caller;

/// How many links Linux follows in one path.
const MAX_LINKS: u32 = 40;

/// The inode of `/proc` itself.
const PROC_ROOT: u64 = 1;

/// The executable file that `path` leads to from the caller's descriptor `folder`, or the error that
/// its exec would give. An empty path is the descriptor's own file.
pub fn executable(caller: &Caller, folder: i32, path: &OsStr) -> Result<PathBuf> {
    let file = Walk { caller, links: 0 }.path(|| caller.file(folder), path.as_bytes())?;
    if file_type(&file)? != FileType::RegularFile {
        return Err(Errno::ACCESS);
    }
    let link = format!("/proc/self/fd/{}", file.as_raw_fd());
    fs::access(&link, Access::EXEC_OK)?;
    std::fs::read_link(link).map_err(|_| Errno::ACCESS)
}

struct Walk<'a> {
    caller: &'a Caller,
    links: u32,
}

impl Walk<'_> {
    fn path(&mut self, start: impl FnOnce() -> Result<OwnedFd>, path: &[u8]) -> Result<OwnedFd> {
        let start = if path.starts_with(b"/") { self.caller.root()? } else { start()? };
        let names = path.split(|&byte| byte == b'/').filter(|name| !name.is_empty());
        let must_be_folder = path.ends_with(b"/").then_some(b".".as_slice());
        names.chain(must_be_folder).try_fold(start, |folder, name| self.step(folder, name))
    }

    fn step(&mut self, folder: OwnedFd, name: &[u8]) -> Result<OwnedFd> {
        if name == b".." && place(&folder)? == place(&self.caller.root()?)? {
            return Ok(folder);
        }
        let open = |flags| fs::openat(&folder, name, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
        let entry = open(OFlags::NOFOLLOW)?;
        if file_type(&entry)? != FileType::Symlink {
            return Ok(entry);
        }
        self.links += 1;
        if self.links > MAX_LINKS {
            return Err(Errno::LOOP);
        }
        if fs::fstatfs(&folder)?.f_type == fs::PROC_SUPER_MAGIC {
            match name {
                // A process's own links lead straight to a file, which may have no path at all.
                _ if fs::fstat(&folder)?.st_ino != PROC_ROOT => return open(OFlags::empty()),
                b"self" => return self.caller.process_folder(),
                b"thread-self" => return self.caller.thread_folder(),
                _ => {}
            }
        }
        self.link(folder, &entry)
    }

    fn link(&mut self, folder: OwnedFd, link: &OwnedFd) -> Result<OwnedFd> {
        self.path(|| Ok(folder), fs::readlinkat(link, "", Vec::new())?.as_bytes())
    }
}

fn file_type(file: &OwnedFd) -> Result<FileType> {
    Ok(FileType::from_raw_mode(fs::fstat(file)?.st_mode))
}

/// Tells a folder from every other, and from itself mounted elsewhere.
fn place(folder: &OwnedFd) -> Result<(u64, u64)> {
    let status =
        fs::statx(folder, "", fs::AtFlags::EMPTY_PATH, fs::StatxFlags::INO | fs::StatxFlags::MNT_ID)?;
    Ok((status.stx_mnt_id, status.stx_ino))
}
