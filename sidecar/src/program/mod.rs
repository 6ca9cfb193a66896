//! A program that is about to start: all that a question shows, and that an approval covers.

pub mod environment;
mod files;
mod hash_bang;

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;

#[cfg(target_os = "linux")]
pub use files::Stamp;
#[cfg(target_os = "linux")]
pub use files::Version;
pub use files::{Files, OpenFile};
use sha2::{Digest, Sha256};
use wiredrift_protocol::sidecar::FileVersion;

/// What a host approves, in the exact bytes that the kernel gets.
pub struct Program {
    pub files: Files,
    /// Its arguments, from the zeroth on.
    pub argv: Vec<OsString>,
    /// Its whole environment, as `NAME=value`.
    pub env: Vec<OsString>,
    pub cwd: PathBuf,
}

impl Program {
    /// Names what an approval for the session covers. `changes` are those of this program's environment.
    pub fn session_key(&self, changes: &[environment::Change]) -> String {
        digest((&self.files, &self.argv, self.cwd.as_os_str(), changes))
    }

    /// Its files, as a question lists them.
    pub fn file_versions(&self) -> Vec<FileVersion> {
        self.files.all().map(|file| FileVersion { path: show(&file.path), version: digest(file) }).collect()
    }
}

/// The SHA-256 of `value`, in hexadecimal.
fn digest(value: impl Hash) -> String {
    let mut hasher = Sha256Hasher::default();
    value.hash(&mut hasher);
    hasher.0.finalize().iter().fold(String::new(), |mut text, byte| {
        let _ = write!(text, "{byte:02x}");
        text
    })
}

/// Feeds SHA-256 from `Hash`, whose encoding of a value is never a prefix of another's.
#[derive(Default)]
struct Sha256Hasher(Sha256);

impl Hasher for Sha256Hasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        self.0.clone().finalize().iter().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }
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
