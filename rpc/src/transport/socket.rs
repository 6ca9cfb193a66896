//! A link on an open WebSocket, from tungstenite or from axum: one frame a message, and the close codes.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::{Context, Poll, ready};

use futures_util::{Sink, SinkExt, Stream, StreamExt};
use tokio_util::bytes::Bytes;

use crate::peer::link::{self, Halves, Input};
use crate::peer::{Closed, Incoming, Limits, Peer};

/// tungstenite zeroes this much before each read, so its default of 128 KiB slows small messages.
pub const READ_BYTES: usize = 16 * 1024;

// The close codes of RFC 6455, section 7.4.1.
const NORMAL: u16 = 1000;
const GOING_AWAY: u16 = 1001;
const PROTOCOL_ERROR: u16 = 1002;
const ABNORMAL: u16 = 1006;
const TOO_BIG: u16 = 1009;

/// The message type of a WebSocket library.
pub trait Message {
    type Error;

    fn text(text: String) -> Self;
    fn close(code: u16) -> Self;
    fn content(self) -> Content;
    fn closed(error: Self::Error, limits: Limits) -> Closed;
}

pub enum Content {
    Data(Bytes),
    /// The code and reason, if it has them.
    Close(Option<(u16, String)>),
    /// A ping or a pong, which the library handles.
    Control,
}

/// The connection ended with no close frame.
pub fn cut_off() -> Closed {
    Closed::WebSocket { code: ABNORMAL, reason: "the connection ended with no close frame".to_owned() }
}

/// `written` counts the bytes that the stream under `socket` takes. Without it, whole messages are counted.
pub fn start<S, M>(socket: S, written: Option<Arc<AtomicU64>>, limits: Limits) -> (Peer, Incoming)
where
    S: Stream<Item = Result<M, M::Error>> + Sink<M, Error = M::Error> + Send + Unpin + 'static,
    M: Message,
{
    let written = written.unwrap_or_default();
    let frames = Frames { socket, limits, written: written.clone(), close_code: Some(NORMAL), closed: None };
    let (output, input) = frames.split();
    link::start(Halves { input, output, written, half_closes: false }, limits)
}

struct Frames<S> {
    socket: S,
    limits: Limits,
    written: Arc<AtomicU64>,
    /// The code that this side has yet to close with.
    close_code: Option<u16>,
    /// Why the input ended. That is also why a later write fails.
    closed: Option<Closed>,
}

impl<S, M> Stream for Frames<S>
where
    S: Stream<Item = Result<M, M::Error>> + Unpin,
    M: Message,
{
    type Item = Result<Input, Closed>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let limit = self.limits.frame_bytes;
        let reason = loop {
            let Some(message) = ready!(self.socket.poll_next_unpin(cx)) else { return Poll::Ready(None) };
            match message.map(M::content) {
                Ok(Content::Data(frame)) if frame.len() > limit => break Closed::FrameTooLarge { limit },
                Ok(Content::Data(frame)) => return Poll::Ready(Some(Ok(Input::Frame(frame)))),
                Ok(Content::Control) => {}
                Ok(Content::Close(None | Some((NORMAL | GOING_AWAY, _)))) => break Closed::Ended,
                Ok(Content::Close(Some((code, reason)))) => break Closed::WebSocket { code, reason },
                Err(error) => break M::closed(error, self.limits),
            }
        };
        self.close_code = self.close_code.and(match reason {
            Closed::FrameTooLarge { .. } => Some(TOO_BIG),
            Closed::Io(_) => Some(PROTOCOL_ERROR),
            // The library answers a close frame.
            _ => None,
        });
        self.closed = Some(reason.clone());
        Poll::Ready(Some(Err(reason)))
    }
}

impl<S> Frames<S> {
    fn failure<M: Message>(&self, error: M::Error) -> Closed {
        self.closed.clone().unwrap_or_else(|| M::closed(error, self.limits))
    }
}

impl<S, M> Sink<String> for Frames<S>
where
    S: Stream<Item = Result<M, M::Error>> + Sink<M, Error = M::Error> + Unpin,
    M: Message,
{
    type Error = Closed;

    fn poll_ready(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        self.socket.poll_ready_unpin(cx).map_err(|error| self.failure::<M>(error))
    }

    fn start_send(mut self: Pin<&mut Self>, frame: String) -> Result<(), Closed> {
        self.written.fetch_add(1, Ordering::Relaxed);
        self.socket.start_send_unpin(M::text(frame)).map_err(|error| self.failure::<M>(error))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        self.socket.poll_flush_unpin(cx).map_err(|error| self.failure::<M>(error))
    }

    fn poll_close(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Result<(), Closed>> {
        if let Some(code) = self.close_code {
            ready!(self.as_mut().poll_ready(cx))?;
            self.close_code = None;
            self.socket.start_send_unpin(M::close(code)).map_err(|error| self.failure::<M>(error))?;
        }
        self.socket.poll_close_unpin(cx).map_err(|error| self.failure::<M>(error))
    }
}
