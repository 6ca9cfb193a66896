//! A TOML file that a person edits, with errors that name its lines.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::read::LARGEST_SOURCE;
use crate::{Error, Result};

/// The text of a file, and the name that errors give it.
pub struct TextFile {
    name: String,
    text: String,
    /// The position of each line feed.
    line_ends: Vec<usize>,
}

impl TextFile {
    pub fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(LARGEST_SOURCE + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::new(format!("cannot read the file: {error}")).at(path.display()))?;
        Self::new(path.display().to_string(), bytes)
    }

    /// A file that was read from somewhere else, such as a commit.
    pub fn new(name: String, bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() as u64 > LARGEST_SOURCE {
            let message = format!("the file is larger than the limit of {} MiB", LARGEST_SOURCE >> 20);
            return Err(Error::new(message).at(name).help("check that this is the right file"));
        }
        match String::from_utf8(bytes) {
            Ok(text) => {
                let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
                Ok(Self { name, text, line_ends })
            }
            Err(error) => Err(Error::new(format!("the file is not UTF-8: {}", error.utf8_error()))
                .at(name)
                .help("save it as UTF-8")),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            let message = error.message().replace("unknown field", "unknown key");
            let message = message.replace("missing field", "missing key");
            Error::new(message).at(error.span().map_or_else(|| self.name.clone(), |span| self.place(span)))
        })
    }

    pub fn into_text(self) -> String {
        self.text
    }

    /// The line on which `span` starts, from 1.
    pub fn line(&self, span: Range<usize>) -> u64 {
        self.line_ends.partition_point(|&end| end < span.start) as u64 + 1
    }

    /// `wiredrift.toml:12`.
    pub fn place(&self, span: Range<usize>) -> String {
        format!("{}:{}", self.name, self.line(span))
    }
}

/// `edited` with the line ends of the file that it replaces.
pub fn with_line_ends_of(original: &str, edited: &str) -> String {
    let edited = edited.replace("\r\n", "\n");
    if original.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited }
}
