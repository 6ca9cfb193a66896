//! The files that an exec runs, as they are at one moment.

use std::ffi::{OsStr, OsString};
use std::fs::{File, Metadata};
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use rustix::io::{Errno, Result};
use sha2::{Digest, Sha256};

use super::hash_bang::{self, Format, HEADER_BYTES};

/// How many scripts Linux follows, each the interpreter of the one before.
const MAX_SCRIPTS: usize = 5;

/// How much of a script is hashed. The rest, such as an installer's archive, is left to the [`Stamp`].
const HASHED_BYTES: u64 = 1 << 20;

/// A regular file that a gate has found.
pub struct OpenFile {
    /// Its path, with no links in it.
    pub path: OsString,
    pub status: Metadata,
    /// `None` if the sidecar may not read it. Then no interpreter may either, so it counts as a binary.
    pub content: Option<File>,
}

/// Tells a file from every other, and from itself after a write. A program can set a file's modification time,
/// but not its change time.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Stamp {
    inode: (u64, u64),
    size: u64,
    changed: Duration,
}

impl Stamp {
    pub fn of(status: &Metadata) -> Self {
        let changed = Duration::new(status.ctime().cast_unsigned(), status.ctime_nsec() as u32);
        Self { inode: (status.dev(), status.ino()), size: status.len(), changed }
    }

    /// How long until a further write is sure to give another stamp. File times advance in ticks, of up to
    /// 10 ms, or of up to 2 s where they have no fraction.
    fn time_to_settle(&self) -> Option<Duration> {
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 { 2000 } else { 20 });
        let now = SystemTime::UNIX_EPOCH.elapsed().ok()?;
        tick.checked_sub(now.abs_diff(self.changed))
    }
}

/// One state of one file.
#[derive(Clone, PartialEq, Hash)]
pub struct Version {
    /// Its path, with no links in it.
    pub path: OsString,
    pub stamp: Stamp,
    /// Whether a process that runs it may be closed to the sidecar: it is unreadable, setuid or setgid.
    pub is_private: bool,
    /// The hash of a script, since a write through a shared mapping may leave the stamp as it was.
    text: Option<[u8; 32]>,
}

impl Version {
    /// Also gives the start of the file. An unreadable one gives a binary's.
    pub fn read(file: OpenFile) -> Result<(Self, Vec<u8>)> {
        let (mut bytes, mut text) = (vec![0], None);
        if let Some(content) = &file.content {
            bytes = Vec::with_capacity(HEADER_BYTES);
            content.take(HEADER_BYTES as u64).read_to_end(&mut bytes).map_err(|_| Errno::IO)?;
            if hash_bang::format(&bytes) != Format::Binary {
                content.take(HASHED_BYTES).read_to_end(&mut bytes).map_err(|_| Errno::IO)?;
                text = Some(Sha256::digest(&bytes).into());
            }
        }
        let is_private = file.content.is_none() || file.status.mode() & 0o6000 != 0;
        Ok((Self { path: file.path, stamp: Stamp::of(&file.status), is_private, text }, bytes))
    }
}

/// A program's file, and the interpreters that run it.
#[derive(Clone, PartialEq, Hash)]
pub struct Files {
    pub program: Version,
    /// For a script: its interpreter, then that one's if it is a script too.
    pub interpreters: Vec<Version>,
    /// What comes before a script's path in its interpreter's arguments.
    pub leading_arguments: Vec<OsString>,
    /// An approved script that this program is about to read, as `bash` does after `#!/usr/bin/env bash`.
    pub script: Option<Version>,
}

impl Files {
    /// Follows `#!` lines from `program`. `find` opens an interpreter, or gives the error that the exec would.
    pub fn read(program: OpenFile, find: impl Fn(&OsStr) -> Result<OpenFile>) -> Result<Self> {
        let (program, mut header) = Version::read(program)?;
        let mut files =
            Self { program, interpreters: Vec::new(), leading_arguments: Vec::new(), script: None };
        let shell = OsStr::new("/bin/sh");
        loop {
            let (path, argument) = match hash_bang::format(&header) {
                Format::Script { interpreter, argument } => (interpreter, argument),
                Format::PlainText if files.interpreters.is_empty() && find(shell).is_ok() => (shell, None),
                Format::PlainText | Format::Binary => return Ok(files),
            };
            if files.interpreters.len() == MAX_SCRIPTS {
                return Err(Errno::LOOP);
            }
            files.leading_arguments.splice(..0, [path].into_iter().chain(argument).map(OsStr::to_owned));
            let interpreter;
            (interpreter, header) = Version::read(find(path)?)?;
            files.interpreters.push(interpreter);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &Version> {
        [&self.program].into_iter().chain(&self.interpreters).chain(&self.script)
    }

    /// The file that the kernel loads.
    pub fn binary(&self) -> &Version {
        self.interpreters.last().unwrap_or(&self.program)
    }

    /// The file that interprets a script, then its leading arguments. Empty for a binary.
    pub fn interpreter(&self) -> impl Iterator<Item = &OsString> {
        let file = (!self.interpreters.is_empty()).then_some(&self.binary().path);
        file.into_iter().chain(self.leading_arguments.iter().skip(1))
    }

    /// How long to wait before these versions can be relied on, if a file has only just been written.
    pub fn time_to_settle(&self) -> Option<Duration> {
        self.all().filter_map(|version| version.stamp.time_to_settle()).max()
    }
}
