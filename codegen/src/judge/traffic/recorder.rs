//! From two streams of bytes to the lines of a recording.

use std::fs::File;
use std::io::{self, Write};

use serde::de::IgnoredAny;
use serde_json::json;

use super::splitter::Splitter;
use crate::contract::Side;
use crate::read::recording::{BYTE_ORDER_MARK, LARGEST_FRAME, TOO_LARGE, UNREADABLE, parse};

/// The bytes that are kept of a line that is no frame.
const MOST_KEPT: usize = 1 << 20;

/// A recording that is being written. Whole lines go straight to the system, so a kill loses none.
pub struct Recorder {
    /// `None` once it is finished, or has failed.
    file: Option<File>,
    failure: Option<io::Error>,
    /// The client's and the server's.
    unfinished: [Unfinished; 2],
    splitters: [Splitter; 2],
}

/// A frame whose end has not come yet.
#[derive(Default)]
struct Unfinished {
    bytes: Vec<u8>,
    is_too_large: bool,
    /// Whether `is_whole_frame` has examined these bytes already.
    is_checked: bool,
}

impl Recorder {
    pub fn new(file: File) -> Self {
        Self {
            file: Some(file),
            failure: None,
            unfinished: Default::default(),
            splitters: Default::default(),
        }
    }

    /// Records bytes from one side. Call it before forwarding them, or the reply could be recorded first.
    pub(super) fn take(&mut self, from: Side, bytes: &[u8]) {
        let mut lines = Vec::new();
        // The other side may have sent a frame with no line end, which these bytes answer. Record that first.
        let other = &mut self.unfinished[from.other() as usize];
        if matches!(self.splitters[from.other() as usize], Splitter::Line) && other.is_whole_frame() {
            other.end(from.other(), &mut lines);
        }
        self.splitters[from as usize].take(bytes, &mut self.unfinished[from as usize].sink(from, &mut lines));
        self.write(&lines);
    }

    /// Writes the lines that never ended, and tells whether anything was lost. Later bytes are dropped.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        let mut lines = Vec::new();
        for side in [Side::Client, Side::Server] {
            let frame = &mut self.unfinished[side as usize];
            self.splitters[side as usize].finish(&mut frame.sink(side, &mut lines));
            frame.end(side, &mut lines);
        }
        self.write(&lines);
        self.file = None;
        self.failure.take().map_or(Ok(()), Err)
    }

    /// A full disk ends the recording, but not the conversation.
    fn write(&mut self, lines: &[u8]) {
        if let Some(Err(error)) = self.file.as_mut().map(|file| file.write_all(lines)) {
            (self.file, self.failure) = (None, Some(error));
        }
    }
}

fn check_syntax(line: &[u8]) -> Result<IgnoredAny, String> {
    parse(line, serde_json::from_str)
}

impl Unfinished {
    /// Takes the parts of frames, and adds each whole one to `lines`.
    fn sink(&mut self, from: Side, lines: &mut Vec<u8>) -> impl FnMut(&[u8], bool) {
        move |part, is_last| {
            self.extend(part);
            if is_last {
                self.end(from, lines);
            }
        }
    }

    fn extend(&mut self, bytes: &[u8]) {
        self.is_checked = false;
        if self.is_too_large {
            return;
        }
        self.bytes.extend_from_slice(bytes);
        if self.content().len() > LARGEST_FRAME {
            self.bytes = self.bytes[..MOST_KEPT].to_vec();
            self.is_too_large = true;
        }
    }

    fn content(&self) -> &[u8] {
        let bytes = self.bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.bytes);
        bytes.strip_suffix(b"\r").unwrap_or(bytes)
    }

    fn is_whole_frame(&mut self) -> bool {
        let needs_check = !std::mem::replace(&mut self.is_checked, true) && !self.is_too_large;
        needs_check
            && matches!(self.content().last(), Some(b'}' | b']'))
            && check_syntax(self.content()).is_ok()
    }

    /// Adds its line of the recording to `lines`, unless it is blank, and starts again.
    fn end(&mut self, from: Side, lines: &mut Vec<u8>) {
        let ended = std::mem::take(self);
        let content = ended.content();
        let frame = if ended.is_too_large { Err(TOO_LARGE.to_owned()) } else { check_syntax(content) };
        match frame {
            Ok(_) => {
                lines.extend_from_slice(format!(r#"{{"from":"{from}","message":"#).as_bytes());
                // After headers, JSON may have line breaks, which are only white space.
                lines.extend(
                    content.iter().map(|&byte| if matches!(byte, b'\n' | b'\r') { b' ' } else { byte }),
                );
                lines.extend_from_slice(b"}\n");
            }
            Err(_) if content.trim_ascii().is_empty() => {}
            Err(why) => {
                let text = String::from_utf8_lossy(&content[..content.len().min(MOST_KEPT)]);
                let line = json!({"from": from, "message": text, UNREADABLE: why});
                lines.extend_from_slice(format!("{line}\n").as_bytes());
            }
        }
    }
}
