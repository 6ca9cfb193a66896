//! The headers before a frame, for the peer and for `wiredrift record`.

use httparse::{EMPTY_HEADER, Status};

/// The limit on the size of one frame's headers.
const MOST_BYTES: usize = 8192;
const MOST_HEADERS: usize = 64;
/// How much of the input an error quotes.
const QUOTED_BYTES: usize = 60;

/// The sizes of a frame's two parts.
#[derive(Clone, Copy, Debug)]
pub struct Headers {
    /// The bytes of the headers, with the blank line that ends them.
    pub size: usize,
    /// The bytes of JSON that follow.
    pub content_length: usize,
}

impl Headers {
    /// Parses the headers at the start of `input`, or gives `None` if they have not ended yet. White space and a
    /// byte-order mark may come first. An error says what the other side sent instead.
    pub fn parse(input: &[u8]) -> Result<Option<Self>, String> {
        const MARK: &[u8] = "\u{feff}".as_bytes();
        if MARK.starts_with(input) {
            return Ok(None);
        }
        let input = &input[..input.len().min(MOST_BYTES)];
        let text = input.strip_prefix(MARK).unwrap_or(input).trim_ascii_start();
        let found = |what: &str| {
            Err(format!("{what}: {:?}", String::from_utf8_lossy(&text[..text.len().min(QUOTED_BYTES)])))
        };
        if let [b'{' | b'[', ..] = text {
            return found("JSON with no `Content-Length` header, so it probably writes one frame a line");
        }
        let mut room = [EMPTY_HEADER; MOST_HEADERS];
        let (size, headers) = match httparse::parse_headers(text, &mut room) {
            Ok(Status::Complete(parsed)) => parsed,
            Ok(Status::Partial) if input.len() < MOST_BYTES => return Ok(None),
            Ok(Status::Partial) | Err(httparse::Error::TooManyHeaders) => return found("too many headers"),
            Err(_) => return found("text that is not a header"),
        };
        let lengths = headers.iter().filter(|header| header.name.eq_ignore_ascii_case("content-length"));
        let mut lengths = lengths.map(|header| number(header.value));
        match lengths.next() {
            None => found("headers with no `Content-Length`"),
            Some(Some(content_length)) if lengths.all(|other| other == Some(content_length)) => {
                Ok(Some(Self { size: input.len() - text.len() + size, content_length }))
            }
            Some(_) => found("a `Content-Length` that is not one whole number"),
        }
    }

    /// Whether `line` is one of the two headers that the Language Server Protocol defines.
    pub fn is_known(line: &[u8]) -> bool {
        [&b"content-length:"[..], b"content-type:"]
            .iter()
            .any(|name| line.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)))
    }
}

/// A number that is too large for `usize` is over any limit, so it saturates.
fn number(digits: &[u8]) -> Option<usize> {
    let add = |sum: usize, digit: &u8| sum.saturating_mul(10).saturating_add(usize::from(digit - b'0'));
    (!digits.is_empty() && digits.iter().all(u8::is_ascii_digit)).then(|| digits.iter().fold(0, add))
}
