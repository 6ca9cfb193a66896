//! A program that is about to start.

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::path::PathBuf;

/// What a host approves, in the exact bytes that the kernel gets.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Program {
    /// The file that will run, with links resolved.
    pub file: PathBuf,
    /// Its arguments, from the zeroth on.
    pub argv: Vec<OsString>,
    pub cwd: PathBuf,
}

/// `bytes` as text, with `\xNN` for what is not UTF-8.
pub fn show(bytes: impl AsRef<OsStr>) -> String {
    let mut text = String::new();
    for chunk in bytes.as_ref().as_encoded_bytes().utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}
