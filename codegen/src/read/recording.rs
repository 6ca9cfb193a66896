//! The lines of a recording, one at a time. Each is `{"from": "client" | "server", "message": FRAME}`.

use std::io::{self, BufRead, BufReader, Read};

use crate::values::NotJson;

pub const LARGEST_FRAME: usize = 128 << 20;

pub const TOO_LARGE: &str = "the frame is larger than 128 MiB";

/// The member of a recording's line that says why its `message` is the text of a line and not a frame.
pub const UNREADABLE: &str = "unreadable";

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const LONGEST_LINE: usize = LARGEST_FRAME + "\u{feff}{\"from\": \"server\", \"message\": }\r\n".len();
const BUFFER_SIZE: usize = 256 << 10;

/// A stream of lines that keeps only the current one in memory.
pub struct Lines<R> {
    reader: BufReader<R>,
    /// The length of the current line, if it is read in place at the start of the reader's buffer.
    in_place: usize,
    /// The current line, if the buffer did not have all of it.
    line: Vec<u8>,
    number: u64,
}

pub struct Line<'l> {
    pub number: u64,
    /// Its bytes without the white space at their end, or why they were not kept.
    pub content: Result<&'l [u8], &'static str>,
}

impl<'l> Line<'l> {
    fn of(number: u64, bytes: &'l [u8]) -> Self {
        // Files that were joined have a mark at the start of each.
        Self { number, content: Ok(bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).trim_ascii_end()) }
    }
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            reader: BufReader::with_capacity(BUFFER_SIZE, input),
            in_place: 0,
            line: Vec::new(),
            number: 0,
        }
    }

    /// Whether the next line may have to wait for its writer.
    pub fn may_wait(&self) -> bool {
        memchr::memchr(b'\n', &self.reader.buffer()[self.in_place..]).is_none()
    }

    /// The next line, unless the input has ended.
    pub fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        self.line.shrink_to(BUFFER_SIZE);
        self.number += 1;
        self.reader.consume(std::mem::take(&mut self.in_place));
        if let Some(end) = memchr::memchr(b'\n', self.reader.buffer()) {
            self.in_place = end + 1;
            return Ok(Some(Line::of(self.number, &self.reader.buffer()[..end])));
        }
        if (&mut self.reader).take(LONGEST_LINE as u64).read_until(b'\n', &mut self.line)? == 0 {
            return Ok(None);
        }
        if self.number == 1 && matches!(self.line[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
            return Err(io::Error::other("it is UTF-16; save it as UTF-8"));
        }
        if self.line.len() == LONGEST_LINE && !self.line.ends_with(b"\n") {
            self.line = Vec::new();
            self.reader.skip_until(b'\n')?;
            return Ok(Some(Line { number: self.number, content: Err(TOO_LARGE) }));
        }
        Ok(Some(Line::of(self.number, &self.line)))
    }
}

/// Reads one line as JSON, or says why it cannot be.
pub fn parse<'l, T, E: Into<NotJson>>(
    line: &'l [u8],
    parser: impl FnOnce(&'l str) -> Result<T, E>,
) -> Result<T, String> {
    let text = str::from_utf8(line)
        .map_err(|error| format!("the line is not UTF-8 at byte {}", error.valid_up_to() + 1))?;
    parser(text).map_err(|error| match error.into() {
        NotJson::CutShort => "the line is cut short: it ends in the middle of its JSON".to_owned(),
        NotJson::Invalid(why) => {
            format!("the line is not JSON: {why}").replace(" at line 1 column ", " at byte ")
        }
    })
}
