//! Ways to connect. Each gives a [`Peer`] and its [`Incoming`], and must be called inside a tokio runtime
//! that has I/O and time enabled. The exception is `http`, which serves a router one request at a time.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::process::{Child, Command};
use tokio_util::codec::{Decoder, Encoder, FramedRead, FramedWrite};
use tokio_util::io::InspectWriter;

use crate::Framing;
use crate::peer::link::{self, Halves, Input};
use crate::peer::{Closed, Incoming, Limits, Peer};

#[cfg(feature = "axum")]
pub mod axum;
mod buffers;
mod detached;
mod header_codec;
#[cfg(feature = "http")]
pub mod http;
#[cfg(feature = "http-client")]
pub mod http_client;
mod line_codec;
#[cfg(any(feature = "axum", feature = "websocket"))]
mod socket;
#[cfg(feature = "websocket")]
pub mod websocket;

use detached::Detached;
use header_codec::HeaderCodec;
use line_codec::LineCodec;

/// How much is read or written at a time: the capacity of a pipe.
const CHUNK_BYTES: usize = 64 * 1024;

/// One frame a line, over any pair of streams. CRLF, blank lines and a byte-order mark are accepted.
pub fn lines(
    reader: impl AsyncRead + Send + Unpin + 'static,
    writer: impl AsyncWrite + Send + Unpin + 'static,
    limits: Limits,
) -> (Peer, Incoming) {
    Framing::Lines.streams(reader, writer, limits)
}

/// Lines on this process's standard input and output, which nothing else may then use.
/// Await [`Peer::close`] before the process exits, or the last frames may not be written.
pub fn stdio(limits: Limits) -> (Peer, Incoming) {
    Framing::Lines.stdio(limits)
}

/// Starts `command`, and speaks lines on its standard input and output. Closing the link ends the
/// child's input; waiting for it, or killing it, is left to the caller.
pub fn child(command: &mut Command, limits: Limits) -> io::Result<(Peer, Incoming, Child)> {
    Framing::Lines.child(command, limits)
}

impl Framing {
    /// [`lines`] with this framing.
    pub fn streams(
        self,
        reader: impl AsyncRead + Send + Unpin + 'static,
        writer: impl AsyncWrite + Send + Unpin + 'static,
        limits: Limits,
    ) -> (Peer, Incoming) {
        match self {
            Self::Lines => framed(LineCodec::new(limits.frame_bytes), reader, writer, limits),
            Self::ContentLength => framed(HeaderCodec::new(limits.frame_bytes), reader, writer, limits),
        }
    }

    /// [`stdio`] with this framing.
    pub fn stdio(self, limits: Limits) -> (Peer, Incoming) {
        self.streams(Detached(tokio::io::stdin()), Detached(tokio::io::stdout()), limits)
    }

    /// [`child`] with this framing.
    pub fn child(self, command: &mut Command, limits: Limits) -> io::Result<(Peer, Incoming, Child)> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(|error| {
            io::Error::new(
                error.kind(),
                format!("cannot start {}: {error}", command.as_std().get_program().to_string_lossy()),
            )
        })?;
        let (reader, writer) =
            child.stdout.take().zip(child.stdin.take()).expect("both were set to be piped");
        let (peer, incoming) = self.streams(reader, writer, limits);
        Ok((peer, incoming, child))
    }
}

fn framed(
    codec: impl Decoder<Item = Input, Error = Closed> + Encoder<String, Error = Closed> + Copy + Send + 'static,
    reader: impl AsyncRead + Send + Unpin + 'static,
    writer: impl AsyncWrite + Send + Unpin + 'static,
    limits: Limits,
) -> (Peer, Incoming) {
    let written = Arc::default();
    let input = FramedRead::with_capacity(reader, codec, CHUNK_BYTES);
    let mut output = FramedWrite::new(metered(writer, Arc::clone(&written)), codec);
    output.set_backpressure_boundary(CHUNK_BYTES);
    link::start(Halves { input, output, written, half_closes: true }, limits)
}

/// Both ends of a connection within this process. Frames still travel as JSON.
pub fn memory(limits: Limits) -> [(Peer, Incoming); 2] {
    <[_; 2]>::from(tokio::io::duplex(CHUNK_BYTES)).map(|stream| {
        let (reader, writer) = tokio::io::split(stream);
        lines(reader, writer, limits)
    })
}

/// Counts the bytes that `stream` takes, which tells a slow reader from one that has stopped.
fn metered<S: AsyncWrite>(stream: S, written: Arc<AtomicU64>) -> InspectWriter<S, impl FnMut(&[u8]) + Unpin> {
    InspectWriter::new(stream, move |bytes| _ = written.fetch_add(bytes.len() as u64, Ordering::Relaxed))
}
