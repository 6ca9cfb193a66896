//! Finding the file that a path means to another process.
//!
//! The kernel cannot do all of this for us: it would resolve an absolute link in the sidecar's root, and
//! `/proc/self` to the sidecar. `/dev/fd` leads there, and so can any link that the command makes.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::LazyLock;

use rustix::fs::{self, Access, FileType, Mode, OFlags, ResolveFlags};
use rustix::io::{Errno, Result, fcntl_dupfd_cloexec};
use rustix::path::DecInt;

use super::caller::Caller;
use crate::program::{Files, OpenFile, Version};

/// How many links Linux follows in one path.
const MAX_LINKS: u32 = 40;

/// The inode of `/proc` itself.
const PROC_ROOT: u64 = 1;

/// The sidecar's own descriptors, whose links give the path of an open file.
static OPEN_FILES: LazyLock<Result<OwnedFd>> =
    LazyLock::new(|| fs::open("/proc/self/fd", OFlags::PATH | OFlags::CLOEXEC, Mode::empty()));

/// What `path` leads to from the caller's descriptor `folder`, or the error that its exec would give. An empty
/// path is the descriptor's own file.
pub fn executable(caller: &Caller, folder: i32, path: &OsStr) -> Result<OpenFile> {
    regular_file(open(caller, folder, path)?, Access::EXEC_OK)
}

/// The file that the caller runs now.
pub fn loaded(caller: &Caller) -> Result<OpenFile> {
    regular_file(caller.executable()?, Access::EXISTS)
}

/// The files that run if the caller starts `program`, and passes `script` on to it.
pub fn files(caller: &Caller, program: OpenFile, script: Option<&OsStr>) -> Result<Files> {
    let files = Files::read(program, |interpreter| executable(caller, libc::AT_FDCWD, interpreter))?;
    let read = |path| Version::read(regular_file(open(caller, libc::AT_FDCWD, path)?, Access::EXISTS)?);
    Ok(Files { script: script.and_then(|path| Some(read(path).ok()?.0)), ..files })
}

fn regular_file(file: OwnedFd, access: Access) -> Result<OpenFile> {
    let file = File::from(file);
    let status = file.metadata().ok().filter(Metadata::is_file).ok_or(Errno::ACCESS)?;
    let (open_files, name) = (OPEN_FILES.as_ref().map_err(|&errno| errno)?, DecInt::from_fd(&file));
    let name = name.as_c_str();
    fs::accessat(open_files, name, access, fs::AtFlags::empty())?;
    // Without `NONBLOCK`, a lease on the file would stall the sidecar.
    let content = match fs::openat(open_files, name, OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty()) {
        Err(Errno::ACCESS) => None,
        content => Some(content?.into()),
    };
    let path = OsString::from_vec(fs::readlinkat(open_files, name, Vec::new())?.into_bytes());
    Ok(OpenFile { path, status, content })
}

fn open(caller: &Caller, folder: i32, path: &OsStr) -> Result<OwnedFd> {
    // The usual case takes one call. It can succeed only if no process's own links are on the way.
    let confined = ResolveFlags::IN_ROOT | ResolveFlags::NO_MAGICLINKS;
    if path.as_bytes().starts_with(b"/")
        && let Ok(file) =
            fs::openat2(&caller.root, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), confined)
    {
        return Ok(file);
    }
    Walk { caller, links: 0 }.path(|| caller.file(folder), path.as_bytes())
}

struct Walk<'a> {
    caller: &'a Caller,
    links: u32,
}

impl Walk<'_> {
    fn path(&mut self, start: impl FnOnce() -> Result<OwnedFd>, path: &[u8]) -> Result<OwnedFd> {
        let start =
            if path.starts_with(b"/") { fcntl_dupfd_cloexec(&self.caller.root, 0)? } else { start()? };
        let names = path.split(|&byte| byte == b'/').filter(|name| !name.is_empty());
        let must_be_folder = path.ends_with(b"/").then_some(b".".as_slice());
        names.chain(must_be_folder).try_fold(start, |folder, name| self.step(folder, name))
    }

    fn step(&mut self, folder: OwnedFd, name: &[u8]) -> Result<OwnedFd> {
        if name == b".." && folder_id(&folder)? == folder_id(&self.caller.root)? {
            return Ok(folder);
        }
        let open = |flags| fs::openat(&folder, name, flags | OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
        let entry = open(OFlags::NOFOLLOW)?;
        if FileType::from_raw_mode(fs::fstat(&entry)?.st_mode) != FileType::Symlink {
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
        self.path(|| Ok(folder), fs::readlinkat(&entry, "", Vec::new())?.as_bytes())
    }
}

/// A folder's mount id and inode, so that the same folder mounted elsewhere differs.
fn folder_id(folder: &OwnedFd) -> Result<(u64, u64)> {
    let status =
        fs::statx(folder, "", fs::AtFlags::EMPTY_PATH, fs::StatxFlags::INO | fs::StatxFlags::MNT_ID)?;
    Ok((status.stx_mnt_id, status.stx_ino))
}
