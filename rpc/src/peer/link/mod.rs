//! The state of one connection, and the two loops that move its frames.
//!
//! ```text
//! Peer ──────────► outbox ─► writer ─► transport
//! Call ◄────────── calls ◄─┐
//! Incoming ◄────── inbox ◄─┴ reader ◄─ transport
//! ```
//!
//! No lock is held while another is taken, except that a batch's reply is queued under the batch's lock.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use futures_util::{Sink, Stream};
use tokio::sync::{Notify, SetOnce};
use tokio_util::bytes::Bytes;

use super::{Closed, Error, Incoming, Limits, Peer};

mod answer;
mod calls;
#[cfg(feature = "http-client")]
mod carrier;
mod classify;
#[cfg(feature = "http")]
mod exchange;
mod head;
mod inbox;
#[cfg(feature = "http")]
mod one_pass;
mod outbox;
mod reader;
mod rules;
mod when_woken;
mod writer;

pub(super) use answer::ReplyTo;
pub(super) use calls::RawResult;
#[cfg(feature = "http-client")]
pub(crate) use carrier::Carrier;
#[cfg(feature = "http")]
pub(super) use exchange::Exchange;
#[cfg(feature = "http")]
pub(crate) use exchange::refusal;
pub(super) use inbox::{Invocation, Received};
pub(super) use rules::Withdrawal;
use when_woken::when_woken;

/// What a transport reads.
pub(crate) enum Input {
    Frame(Bytes),
    /// The start of a frame over the limit, whose rest the transport skips.
    Oversized(Bytes),
}

/// What a transport hands to [`start`].
pub(crate) struct Halves<R, W> {
    pub input: R,
    pub output: W,
    /// Grows as the other side takes bytes.
    pub written: Arc<AtomicU64>,
    /// Whether the output can still be read when the input has ended.
    pub half_closes: bool,
}

pub(super) struct Link {
    pub limits: Limits,
    /// Whether it carries just one frame in and its reply out, as an HTTP request does.
    pub is_exchange: bool,
    pub outbox: outbox::Outbox,
    pub inbox: inbox::Inbox,
    pub calls: calls::Calls,
    pub rules: rules::Rules,
    /// The first reason for closing.
    pub closed: SetOnce<Closed>,
    /// Set when the writer has stopped: whether all output was written.
    pub flushed: SetOnce<Result<(), Closed>>,
    /// Set when the last handle is dropped.
    pub abandoned: SetOnce<()>,
    /// Tells a paused reader to check the queues again.
    pub wake_reader: Notify,
}

pub(crate) fn start<R, W>(halves: Halves<R, W>, limits: Limits) -> (Peer, Incoming)
where
    R: Stream<Item = Result<Input, Closed>> + Send + Unpin + 'static,
    W: Sink<String, Error = Closed> + Send + Unpin + 'static,
{
    let link = Link::new(limits, false);
    // One task for both: a WebSocket wakes its reader and its writer together, and two tasks would wake
    // a second thread for every frame.
    let read = reader::run(link.clone(), halves.input, halves.half_closes);
    let write = writer::run(link.clone(), halves.output, halves.written);
    // An attempt to read is costly, so none is made when only the writer has work.
    tokio::spawn(async { tokio::join!(write, when_woken(read)) });
    let peer = Peer::new(link);
    (peer.clone(), Incoming { peer })
}

impl Link {
    fn new(limits: Limits, is_exchange: bool) -> Arc<Self> {
        let queue_bytes = limits.queue_bytes.clamp(1, 1 << 28);
        let limits = Limits {
            queue_bytes,
            backlog_bytes: limits.backlog_bytes.max(queue_bytes),
            in_flight: limits.in_flight.clamp(1, 1 << 28),
            ..limits
        };
        Arc::new(Self {
            limits,
            is_exchange,
            outbox: outbox::Outbox::new(limits.queue_bytes),
            inbox: inbox::Inbox::default(),
            calls: calls::Calls::new(limits.in_flight),
            rules: rules::Rules::default(),
            closed: SetOnce::new(),
            flushed: SetOnce::new(),
            abandoned: SetOnce::new(),
            wake_reader: Notify::new(),
        })
    }

    /// Stops the reader, and the writer once it has written what is queued.
    pub fn close(&self, reason: Closed) {
        _ = self.closed.set(reason);
        self.outbox.close();
    }

    pub fn closed_error(&self) -> Error {
        Error::Closed(self.closed.get().cloned().unwrap_or(Closed::Local))
    }

    /// Queues a frame when there is room for it.
    pub async fn send(&self, frame: String) -> Result<(), Error> {
        let queued = self.outbox.send(frame).await;
        self.after_send(queued)
    }

    /// Queues a frame at once, unless the backlog is full.
    pub fn try_send(&self, frame: String) -> Result<(), Error> {
        if self.outbox.unsent_bytes() >= self.limits.backlog_bytes {
            return Err(Error::Full);
        }
        self.after_send(self.outbox.send_now(frame))
    }

    fn after_send(&self, queued: bool) -> Result<(), Error> {
        self.wake_reader.notify_one();
        if queued { Ok(()) } else { Err(self.closed_error()) }
    }
}
