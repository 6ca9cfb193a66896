//! One frame a line. tokio-util's `LinesCodec` searches a byte at a time, copies each line, and ends the
//! stream at a line that is not UTF-8, which deserves an error reply.

use tokio_util::bytes::{BufMut, Bytes, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

use crate::peer::Closed;

#[derive(Clone, Copy)]
pub(super) struct LineCodec {
    limit: usize,
    /// How much of the buffer is known to have no line break.
    searched: usize,
}

impl LineCodec {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, searched: 0 }
    }
}

impl Decoder for LineCodec {
    type Item = Bytes;
    type Error = Closed;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<Bytes>, Closed> {
        let end = memchr::memchr(b'\n', &buffer[self.searched..]).map(|offset| self.searched + offset);
        let line = &buffer[..end.unwrap_or(buffer.len())];
        if line.strip_suffix(b"\r").unwrap_or(line).len() > self.limit {
            *buffer = BytesMut::new();
            self.searched = 0;
            return Err(Closed::FrameTooLarge { limit: self.limit });
        }
        self.searched = if end.is_some() { 0 } else { buffer.len() };
        Ok(end.map(|end| buffer.split_to(end + 1).freeze()))
    }

    /// The last line needs no line break.
    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<Bytes>, Closed> {
        let line = self.decode(buffer)?;
        self.searched = 0;
        Ok(line.or_else(|| (!buffer.is_empty()).then(|| buffer.split().freeze())))
    }
}

impl Encoder<String> for LineCodec {
    type Error = Closed;

    fn encode(&mut self, mut frame: String, buffer: &mut BytesMut) -> Result<(), Closed> {
        // Only a `RawValue` brings line breaks into compact JSON, and only as white space.
        if memchr::memchr2(b'\n', b'\r', frame.as_bytes()).is_some() {
            frame = frame.replace(['\n', '\r'], " ");
        }
        buffer.reserve(frame.len() + 1);
        buffer.put_slice(frame.as_bytes());
        buffer.put_u8(b'\n');
        Ok(())
    }
}
