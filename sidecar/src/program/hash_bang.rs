//! Reading the start of a file as the kernel does.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

/// How much of a file Linux looks at.
pub const HEADER_BYTES: usize = 256;

#[derive(Debug, PartialEq)]
pub enum Format<'a> {
    Binary,
    /// It begins with `#!`. All that follows the interpreter's path is one argument.
    Script {
        interpreter: &'a OsStr,
        argument: Option<&'a OsStr>,
    },
    /// The kernel refuses it, and a shell then hands it to `/bin/sh`.
    PlainText,
}

pub fn format(header: &[u8]) -> Format<'_> {
    let header = &header[..header.len().min(HEADER_BYTES - 1)];
    let end = header.iter().position(|byte| b"\n\0".contains(byte)).unwrap_or(header.len());
    match header[..end].strip_prefix(b"#!").map(trim) {
        Some(line) if !line.is_empty() => {
            let (interpreter, rest) = line.split_at(line.iter().position(is_blank).unwrap_or(line.len()));
            let argument = Some(OsStr::from_bytes(trim(rest))).filter(|argument| !argument.is_empty());
            Format::Script { interpreter: OsStr::from_bytes(interpreter), argument }
        }
        _ if header.starts_with(b"\x7fELF") || header.get(end) == Some(&0) => Format::Binary,
        _ => Format::PlainText,
    }
}

/// A carriage return is not blank to the kernel.
fn is_blank(byte: &u8) -> bool {
    b" \t".contains(byte)
}

fn trim(bytes: &[u8]) -> &[u8] {
    let start = bytes.iter().position(|byte| !is_blank(byte)).unwrap_or(0);
    let end = bytes.iter().rposition(|byte| !is_blank(byte)).map_or(0, |last| last + 1);
    &bytes[start..end]
}
