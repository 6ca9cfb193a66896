//! One frame a line. tokio-util's `LinesCodec` searches a byte at a time, copies each line, and ends the
//! stream at a line that is not UTF-8, which deserves an error reply.

use tokio_util::bytes::{Buf, BufMut, Bytes, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

use super::buffers::{make_room, renew, take_frame};
use crate::Headers;
use crate::peer::Closed;
use crate::peer::link::Input;

/// How much of an oversized line is kept, to find its id.
const HEAD_BYTES: usize = 4096;

#[derive(Clone, Copy)]
pub(super) struct LineCodec {
    limit: usize,
    /// How much of the buffer is known to have no line break.
    searched: usize,
    /// Whether the buffer starts inside an oversized line.
    skipping: bool,
    /// Whether the other side has shown that it writes lines too.
    has_frames: bool,
}

impl LineCodec {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, searched: 0, skipping: false, has_frames: false }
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
        if !self.has_frames && Headers::is_known(line) {
            let found = "a `Content-Length` header, but this link has one frame a line";
            return Err(Closed::Framing(format!("{found}; connect with `Framing::ContentLength`")));
        }
        self.has_frames |= line.starts_with(b"{");
        Ok(Some(Input::Frame(take_frame(buffer, length))))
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
        make_room(buffer, frame.len());
        buffer.put_slice(frame.as_bytes());
        buffer.put_u8(b'\n');
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::transport::buffers::KEPT_BYTES;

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
