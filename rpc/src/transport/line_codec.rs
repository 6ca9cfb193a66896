//! One frame a line. tokio-util's `LinesCodec` searches a byte at a time, copies each line, and ends the
//! stream at a line that is not UTF-8, which deserves an error reply.

use tokio_util::bytes::{Buf, BufMut, Bytes, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

use crate::peer::Closed;
use crate::peer::link::Input;

/// How much of an oversized line is kept, to find its id.
const HEAD_BYTES: usize = 4096;

/// A buffer that a frame has grown past this is freed, so that a connection does not keep it for life.
const KEPT_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct LineCodec {
    limit: usize,
    /// How much of the buffer is known to have no line break.
    searched: usize,
    /// Whether the buffer starts inside an oversized line.
    skipping: bool,
}

impl LineCodec {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, searched: 0, skipping: false }
    }
}

impl Decoder for LineCodec {
    type Item = Input;
    type Error = Closed;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<Input>, Closed> {
        let end = memchr::memchr(b'\n', &buffer[self.searched..]).map(|offset| self.searched + offset);
        let length = end.map_or(buffer.len(), |end| end + 1);
        self.searched = 0;
        if self.skipping {
            self.skipping = end.is_none();
            buffer.advance(length);
            return if self.skipping { Ok(None) } else { self.decode(buffer) };
        }
        let line = &buffer[..end.unwrap_or(length)];
        if line.strip_suffix(b"\r").unwrap_or(line).len() > self.limit {
            self.skipping = end.is_none();
            let start = Bytes::copy_from_slice(&line[..line.len().min(HEAD_BYTES)]);
            buffer.advance(length);
            renew(buffer);
            return Ok(Some(Input::Oversized(start)));
        }
        if end.is_none() {
            self.searched = length;
            return Ok(None);
        }
        let frame = buffer.split_to(length).freeze();
        if length > KEPT_BYTES {
            renew(buffer);
        }
        Ok(Some(Input::Frame(frame)))
    }

    /// The last line needs no line break.
    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<Input>, Closed> {
        if buffer.last().is_some_and(|&last| last != b'\n') {
            buffer.put_u8(b'\n');
        }
        self.decode(buffer)
    }
}

impl Encoder<String> for LineCodec {
    type Error = Closed;

    fn encode(&mut self, mut frame: String, buffer: &mut BytesMut) -> Result<(), Closed> {
        // Only a `RawValue` brings line breaks into compact JSON, and only as white space.
        if memchr::memchr2(b'\n', b'\r', frame.as_bytes()).is_some() {
            frame = frame.replace(['\n', '\r'], " ");
        }
        if frame.len() < KEPT_BYTES && buffer.is_empty() && buffer.try_reclaim(2 * KEPT_BYTES) {
            renew(buffer);
        }
        buffer.reserve(frame.len() + 1);
        buffer.put_slice(frame.as_bytes());
        buffer.put_u8(b'\n');
        Ok(())
    }
}

/// Moves the contents of `buffer` to a small allocation.
fn renew(buffer: &mut BytesMut) {
    let mut fresh = BytesMut::with_capacity(super::CHUNK_BYTES);
    fresh.put_slice(buffer);
    *buffer = fresh;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_memory_of_a_large_frame_is_not_kept() {
        let (mut codec, mut buffer) = (LineCodec::new(usize::MAX), BytesMut::new());
        let large = "x".repeat(4 * KEPT_BYTES);

        buffer.put_slice(format!("{large}\nnext").as_bytes());
        assert!(
            matches!(codec.decode(&mut buffer), Ok(Some(Input::Frame(frame))) if frame.len() > large.len())
        );
        assert_eq!(buffer, "next");
        assert!(!buffer.try_reclaim(KEPT_BYTES));

        codec.encode(large, &mut buffer).unwrap();
        buffer.advance(buffer.len());
        codec.encode("small".to_owned(), &mut buffer).unwrap();
        assert_eq!(buffer, "small\n");
        assert!(!buffer.try_reclaim(KEPT_BYTES));
    }
}
