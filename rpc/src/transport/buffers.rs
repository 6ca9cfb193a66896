//! The buffers of a stream, which give back the memory of a large frame.

use tokio_util::bytes::{BufMut, Bytes, BytesMut};

/// A buffer that a frame has grown past this is freed, so that a connection does not keep it for life.
pub(super) const KEPT_BYTES: usize = 1 << 20;

/// Enough for a line break, or for a `Content-Length` header.
const FRAMING_BYTES: usize = 40;

/// Takes the first `length` bytes of what was read.
pub(super) fn take_frame(buffer: &mut BytesMut, length: usize) -> Bytes {
    let frame = buffer.split_to(length).freeze();
    if length > KEPT_BYTES {
        renew(buffer);
    }
    frame
}

/// Prepares to write a frame of `length` bytes.
pub(super) fn make_room(buffer: &mut BytesMut, length: usize) {
    if length < KEPT_BYTES && buffer.is_empty() && buffer.try_reclaim(2 * KEPT_BYTES) {
        renew(buffer);
    }
    buffer.reserve(length + FRAMING_BYTES);
}

/// Moves the contents of `buffer` to a small allocation.
pub(super) fn renew(buffer: &mut BytesMut) {
    let mut fresh = BytesMut::with_capacity(super::CHUNK_BYTES);
    fresh.put_slice(buffer);
    *buffer = fresh;
}
