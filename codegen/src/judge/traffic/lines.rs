//! The lines of a recording, one at a time.

use std::io::{self, BufRead, BufReader, Read};

use super::{LARGEST_FRAME, TOO_LARGE};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const LONGEST_LINE: usize = LARGEST_FRAME + "\u{feff}{\"from\": \"server\", \"message\": }\r\n".len();
const BUFFER_SIZE: usize = 256 << 10;

/// A stream of lines that keeps only the current one in memory.
pub struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
    number: u64,
}

pub struct Line<'l> {
    pub number: u64,
    /// Its bytes without the white space at their end, or why they were not kept.
    pub content: Result<&'l [u8], &'static str>,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { reader: BufReader::with_capacity(BUFFER_SIZE, input), line: Vec::new(), number: 0 }
    }

    /// Whether the next line may have to wait for its writer.
    pub fn may_wait(&self) -> bool {
        memchr::memchr(b'\n', self.reader.buffer()).is_none()
    }

    /// The next line, unless the input has ended.
    pub fn read(&mut self) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        self.line.shrink_to(BUFFER_SIZE);
        self.number += 1;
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
        // Files that were joined have a mark at the start of each.
        let content = self.line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&self.line);
        Ok(Some(Line { number: self.number, content: Ok(content.trim_ascii_end()) }))
    }
}
