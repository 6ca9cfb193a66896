//! What a process runs after an exec. Comparing it with the approved program catches a path, file or argument
//! that was swapped between the sidecar's last look and the kernel's.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::sync::LazyLock;

use crate::program::{Program, Stamp};

/// Arguments can be megabytes, so only their hash is kept, under a key that the command cannot know.
static HASHER: LazyLock<RandomState> = LazyLock::new(RandomState::new);

/// What an exec that was let through may load.
pub enum Expected {
    /// The top-level command, or a program of a trusted startup file.
    Anything,
    Image {
        binary: Stamp,
        is_private: bool,
        argv: Strings,
        env: Strings,
    },
}

impl Expected {
    /// `path` is what the exec was given, which the kernel passes on to a script's interpreter.
    pub fn of(program: &Program, path: &OsStr) -> Self {
        let (leading, binary) = (&program.files.leading_arguments, program.files.binary());
        // Linux gives a program with no arguments an empty one.
        let name = program.argv.first().map(OsString::as_os_str).unwrap_or_default();
        let name = if leading.is_empty() { name } else { path };
        let operands = program.argv.iter().skip(1).map(OsString::as_os_str);
        Self::Image {
            binary: binary.stamp,
            is_private: binary.is_private,
            argv: Strings::of(leading.iter().map(OsString::as_os_str).chain([name]).chain(operands)),
            env: Strings::of(program.env.iter().map(OsString::as_os_str)),
        }
    }

    /// Whether `process`, which is stopped before its first instruction, has loaded this.
    pub fn is_loaded_in(&self, process: u32) -> bool {
        let Self::Image { binary, is_private, argv, env } = self else { return true };
        let Ok(loaded) = std::fs::metadata(format!("/proc/{process}/exe")) else { return *is_private };
        Stamp::of(&loaded) == *binary && argv.are_in(process, "cmdline") && env.are_in(process, "environ")
    }
}

/// Stands for a list of strings as `/proc` gives them, each followed by a null.
pub struct Strings {
    length: usize,
    hash: u64,
}

impl Strings {
    fn of<'a>(strings: impl Iterator<Item = &'a OsStr>) -> Self {
        let bytes = strings.flat_map(|string| [string.as_bytes(), b"\0"]).collect::<Vec<_>>().concat();
        Self { length: bytes.len(), hash: HASHER.hash_one(bytes.as_slice()) }
    }

    /// One read gives all that fits, and the spare byte shows if there is more.
    fn are_in(&self, process: u32, name: &str) -> bool {
        let mut bytes = vec![0; self.length + 1];
        let length = File::open(format!("/proc/{process}/{name}")).and_then(|mut file| file.read(&mut bytes));
        length.is_ok_and(|length| HASHER.hash_one(&bytes[..length]) == self.hash)
    }
}
