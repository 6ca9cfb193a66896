//! The loop that reads frames and hands each to its call or to the inbox.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use tokio::time::{sleep, timeout};

use super::answer::BatchReply;
use super::classify::{self, Frame, NO_ID};
use super::{Input, Link, Received, ReplyTo, head};
use crate::peer::{Closed, Error};
use crate::{ErrorObject, FrameKind, RequestId};

/// How long a full backlog may go unread before the calls behind it fail.
const BACKLOG_TIMEOUT: Duration = Duration::from_secs(5);
/// After a failed write, input is read until it pauses for this long: a process that has exited may
/// have left its final output in the pipe.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(100);
/// How long input is discarded after a close. A socket dropped with unread input is reset, which can
/// destroy what was just sent.
const LINGER: Duration = Duration::from_secs(1);

pub async fn run(
    link: Arc<Link>,
    mut input: impl Stream<Item = Result<Input, Closed>> + Unpin,
    half_closes: bool,
) {
    let reason = tokio::select! {
        biased;
        reason = link.stopped() => reason,
        reason = link.read(&mut input) => reason,
    };
    if matches!(reason, Closed::FrameTooLarge { .. }) {
        link.refuse(NO_ID, None, classify::invalid_request(&reason));
    }
    if half_closes && matches!(reason, Closed::Ended) {
        _ = link.closed.set(reason);
    } else {
        link.close(reason);
    }
    link.calls.end(&link.closed_error());
    link.inbox.end();

    let discard = async { while let Some(Ok(_)) = input.next().await {} };
    let lingered = async {
        link.flushed.wait().await;
        sleep(LINGER).await;
    };
    tokio::select! { () = discard => {}, () = lingered => {} }
}

impl Link {
    /// Resolves when the link closes. After a failed write, it waits until the last handle is dropped.
    async fn stopped(&self) -> Closed {
        match self.closed.wait().await {
            Closed::Io(_) => self.abandoned.wait().await,
            _ => &(),
        };
        Closed::Local
    }

    async fn read(&self, input: &mut (impl Stream<Item = Result<Input, Closed>> + Unpin)) -> Closed {
        loop {
            self.room_to_read().await;
            let silent_after_failure = async {
                self.closed.wait().await;
                sleep(DRAIN_TIMEOUT).await;
            };
            let frame = tokio::select! {
                biased;
                frame = input.next() => frame,
                () = silent_after_failure => None,
            };
            match frame {
                Some(Ok(Input::Frame(frame))) => self.receive(&frame),
                Some(Ok(Input::Oversized(start))) => {
                    if let Err(reason) = self.skip(&start) {
                        return reason;
                    }
                }
                Some(Err(reason)) => return reason,
                None => return Closed::Ended,
            }
        }
    }

    /// A full inbox pauses reading, which slows the sender. But whoever should empty the inbox may be
    /// waiting for a reply, or for the other side to read while that side waits for the same. So while
    /// this side waits for either, the inbox may grow to the backlog limit.
    pub(super) async fn room_to_read(&self) {
        let (queue, backlog) = (self.limits.queue_bytes, self.limits.backlog_bytes);
        loop {
            match self.inbox.bytes() {
                Some(bytes) if bytes < queue => return,
                Some(bytes) if bytes >= backlog => {
                    if timeout(BACKLOG_TIMEOUT, self.inbox_changed(bytes)).await.is_err() {
                        self.calls.fail_pending(&Error::Backlog);
                    }
                }
                Some(_) if self.calls.pending() > 0 || self.outbox.unsent_bytes() > 0 => return,
                None if self.outbox.reply_bytes() < backlog => return,
                _ => self.wake_reader.notified().await,
            }
        }
    }

    async fn inbox_changed(&self, bytes: usize) {
        while self.inbox.bytes() == Some(bytes) {
            self.wake_reader.notified().await;
        }
    }

    /// Fails the call or refuses the request that an oversized frame belongs to.
    fn skip(&self, start: &[u8]) -> Result<(), Closed> {
        let reason = Closed::FrameTooLarge { limit: self.limits.frame_bytes };
        match head::classify(start) {
            (FrameKind::Result | FrameKind::Error, Some(id)) => {
                self.calls.complete(&id.value, Err(Error::InvalidReply(reason.to_string())));
            }
            // It may be the reply to any call.
            (FrameKind::Result | FrameKind::Error | FrameKind::Invalid, _) if self.calls.pending() > 0 => {
                return Err(reason);
            }
            (_, id) => self.refuse(id.map_or(NO_ID, |id| id.text), None, classify::invalid_request(reason)),
        }
        Ok(())
    }

    pub(super) fn receive(&self, frame: &[u8]) {
        let text = match std::str::from_utf8(frame) {
            Ok(text) => text.trim_start_matches('\u{feff}').trim_ascii(),
            Err(error) => return self.refuse(NO_ID, None, classify::not_json(error)),
        };
        if text.starts_with('[') {
            self.receive_batch(text);
        } else if !text.is_empty() || self.is_exchange {
            self.dispatch(classify::frame(text), None);
        }
    }

    fn receive_batch(&self, text: &str) {
        match classify::batch(text, self.limits.in_flight) {
            Ok(frames) => {
                let batch = BatchReply::new();
                for frame in frames {
                    self.dispatch(classify::frame(frame.get()), Some(&batch));
                }
                batch.settle(self, None);
            }
            Err(error) => self.refuse(NO_ID, None, error),
        }
    }

    pub(super) fn dispatch(&self, frame: Frame, batch: Option<&BatchReply>) {
        match frame {
            Frame::Request(id, call) => {
                self.deliver(Received::Request(call, id.value, ReplyTo::new(id.text, batch)))
            }
            Frame::Notification(call) => self.deliver(Received::Notification(call)),
            Frame::Reply(RequestId::Null, Err(error)) => {
                self.deliver(Received::Fault(format!("the other side could not read a frame: {error}")));
            }
            Frame::Reply(id, outcome) => _ = self.calls.complete(&id, outcome),
            Frame::Bare(id) => {
                let error = Error::InvalidReply("the reply has neither `result` nor `error`".to_owned());
                if !self.calls.complete(&id.value, Err(error)) {
                    self.refuse(id.text, batch, classify::invalid_request("`method` is missing"));
                }
            }
            Frame::Invalid(id, error) => self.refuse(id, batch, error),
        }
    }

    fn refuse(&self, id: &str, batch: Option<&BatchReply>, error: ErrorObject) {
        let fault = Received::Fault(error.message.clone());
        ReplyTo::new(id, batch).fail(self, error);
        self.deliver(fault);
    }

    /// Puts an event in the inbox. If `Incoming` was dropped, a request gets "unknown method".
    pub fn deliver(&self, event: Received) {
        // While replies pile up unread, an event waits in the inbox, which bounds the answers to pings.
        let is_congested = matches!(event, Received::Request(..))
            && self.rules.conventions().ping.is_some()
            && self.outbox.reply_bytes() >= self.limits.queue_bytes;
        let Some(event) = (if is_congested { Some(event) } else { self.apply_conventions(event) }) else {
            return;
        };
        if let Some(Received::Request(call, _, reply_to)) = self.inbox.push(event) {
            reply_to.fail(self, ErrorObject::method_not_found(&call.method));
        }
    }
}
