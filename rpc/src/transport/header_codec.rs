//! Each frame after a `Content-Length` header.

use std::fmt::Write;

use tokio_util::bytes::{Buf, BufMut, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

use super::buffers::{make_room, take_frame};
use crate::Headers;
use crate::peer::Closed;
use crate::peer::link::Input;

#[derive(Clone, Copy)]
pub(super) struct HeaderCodec {
    limit: usize,
    /// The length of the frame whose headers have been read.
    awaited: Option<usize>,
}

impl HeaderCodec {
    pub(super) fn new(limit: usize) -> Self {
        Self { limit, awaited: None }
    }
}

impl Decoder for HeaderCodec {
    type Item = Input;
    type Error = Closed;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<Input>, Closed> {
        if self.awaited.is_none() {
            let Some(headers) = Headers::parse(buffer).map_err(Closed::Framing)? else { return Ok(None) };
            // A length that is far too large is more likely wrong than followed by that much, so nothing is skipped.
            if headers.content_length > self.limit {
                return Err(Closed::FrameTooLarge { limit: self.limit });
            }
            buffer.advance(headers.size);
            self.awaited = Some(headers.content_length);
        }
        let length = self.awaited.take_if(|length| *length <= buffer.len());
        Ok(length.map(|length| Input::Frame(take_frame(buffer, length))))
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<Input>, Closed> {
        match self.decode(buffer)? {
            None if self.awaited.is_some() || !buffer.trim_ascii().is_empty() => {
                Err(Closed::Framing("only part of a frame before its output ended".to_owned()))
            }
            frame => Ok(frame),
        }
    }
}

impl Encoder<String> for HeaderCodec {
    type Error = Closed;

    fn encode(&mut self, frame: String, buffer: &mut BytesMut) -> Result<(), Closed> {
        make_room(buffer, frame.len());
        // The buffer grows, so this cannot fail.
        _ = write!(buffer, "Content-Length: {}\r\n\r\n", frame.len());
        buffer.put_slice(frame.as_bytes());
        Ok(())
    }
}
