//! Finding, in the sidecar, the files that a wrapper names.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use rustix::io::Errno;

use super::process::check_executable;
use crate::program::OpenFile;

/// The file at `path`, or the error that its exec would give.
pub fn executable(path: &Path) -> Result<OpenFile, Errno> {
    let open = || -> io::Result<_> {
        let path = path.canonicalize()?;
        check_executable(&path)?;
        Ok(OpenFile { status: path.metadata()?, content: File::open(&path).ok(), path: path.into() })
    };
    open().map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::ACCESS))
}

/// The path that a wrapper has sent as `text`, with `\xNN` for what is not UTF-8.
pub fn shown_path(text: &str) -> PathBuf {
    if !text.contains(r"\x") || Path::new(text).exists() {
        return text.into();
    }
    let mut pieces = text.split(r"\x");
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) if !byte.is_ascii() => bytes.extend([byte].into_iter().chain(piece.bytes().skip(2))),
            _ => bytes.extend(r"\x".bytes().chain(piece.bytes())),
        }
    }
    OsString::from_vec(bytes).into()
}
