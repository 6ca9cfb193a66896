//! Cuts a stream of server-sent events into frames, and buffers no more than one frame's limit.

use std::mem::take;
use std::time::Duration;

use reqwest::Response;
use reqwest::header::{CONTENT_TYPE, HeaderValue};

/// What a line may have besides a frame: a byte-order mark, and the name of its field.
const LINE_START: usize = "\u{feff}data: ".len();

/// Where a stream has got to. It outlives a response, so that the stream can be resumed.
#[derive(Default)]
pub struct Cursor {
    pub last_event_id: Option<HeaderValue>,
    pub retry: Option<Duration>,
    /// Set when the stream has failed in a way that resuming would not fix.
    pub cannot_resume: bool,
}

pub struct TooLarge;

pub fn is_event_stream(response: &Response) -> bool {
    let content_type = response.headers().get(CONTENT_TYPE).and_then(|value| value.to_str().ok());
    let media_type = content_type.and_then(|value| value.split(';').next()).unwrap_or_default();
    response.status().is_success() && media_type.trim().eq_ignore_ascii_case("text/event-stream")
}

#[derive(Default)]
pub struct EventParser {
    limit: usize,
    line: Vec<u8>,
    follows_return: bool,
    /// Each line of the event's data, with a line feed after it.
    data: Vec<u8>,
    is_other_type: bool,
    id: Option<HeaderValue>,
}

impl EventParser {
    pub fn new(limit: usize, cursor: &Cursor) -> Self {
        Self { limit, id: cursor.last_event_id.clone(), ..Self::default() }
    }

    /// Reads from `input` up to the end of the next message, and gives its data.
    pub fn next(&mut self, input: &mut &[u8], cursor: &mut Cursor) -> Option<Result<Vec<u8>, TooLarge>> {
        while !input.is_empty() {
            if take(&mut self.follows_return) && input[0] == b'\n' {
                *input = &input[1..];
                continue;
            }
            let (text, rest) = input.split_at(memchr::memchr2(b'\r', b'\n', input).unwrap_or(input.len()));
            if self.data.len() + self.line.len() + text.len() > self.limit.saturating_add(LINE_START) {
                return Some(Err(TooLarge));
            }
            self.line.extend_from_slice(text);
            *input = rest.get(1..).unwrap_or_default();
            self.follows_return = *rest.first()? == b'\r';
            if !self.line.is_empty() {
                self.read_field(cursor);
                continue;
            }
            let (mut data, is_message) = (take(&mut self.data), !take(&mut self.is_other_type));
            data.pop();
            if data.len() > self.limit {
                return Some(Err(TooLarge));
            }
            cursor.last_event_id.clone_from(&self.id);
            if is_message && !data.trim_ascii().is_empty() {
                return Some(Ok(data));
            }
        }
        None
    }

    fn read_field(&mut self, cursor: &mut Cursor) {
        let line = self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line);
        let (field, rest) = line.split_at(memchr::memchr(b':', line).unwrap_or(line.len()));
        let value = rest.strip_prefix(b": ").or(rest.get(1..)).unwrap_or_default();
        match field {
            b"data" => {
                self.data.extend_from_slice(value);
                self.data.push(b'\n');
            }
            b"event" => self.is_other_type = !matches!(value, b"" | b"message"),
            b"id" => self.id = HeaderValue::from_bytes(value).ok().filter(|id| !id.is_empty()),
            b"retry" => {
                let millis = std::str::from_utf8(value).ok().and_then(|text| text.parse().ok());
                cursor.retry = millis.map(Duration::from_millis).or(cursor.retry);
            }
            _ => {}
        }
        self.line.clear();
    }
}
