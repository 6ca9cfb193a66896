//! A link as an HTTP client sees it: each frame travels by itself, and can fail by itself.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use tokio::sync::{Mutex, oneshot};

use super::{Link, Received};
use crate::RequestId;
use crate::conventions::Conventions;
use crate::peer::{Closed, Error, Incoming, Limits, Peer};

pub(crate) struct Carrier {
    link: Arc<Link>,
    /// Only one task at a time may wait for room in the inbox.
    reading: Mutex<()>,
}

impl Carrier {
    pub fn new(limits: Limits) -> (Self, Peer, Incoming) {
        let link = Link::new(limits, false);
        link.rules.is_http_client.store(true, Ordering::Relaxed);
        let peer = Peer::new(link.clone());
        (Self { link, reading: Mutex::new(()) }, peer.clone(), Incoming { peer })
    }

    pub fn limits(&self) -> &Limits {
        &self.link.limits
    }

    pub fn conventions(&self) -> &'static Conventions {
        self.link.rules.conventions()
    }

    /// Frees the room of the frames that it gave before, and waits for more. False when none will come.
    pub async fn take(&self, frames: &mut Vec<String>) -> bool {
        self.link.written();
        let has_frames = self.link.outbox.has_frames().await;
        self.link.outbox.take(frames);
        has_frames
    }

    /// Delivers a frame of the server when there is room.
    pub async fn receive(&self, frame: &[u8]) {
        let _turn = self.reading.lock().await;
        self.link.room_to_read().await;
        self.link.receive(frame);
    }

    pub fn is_pending(&self, id: &RequestId) -> bool {
        self.link.calls.is_pending(id)
    }

    /// Gets a value when the call is completed, and an error when its caller gives up.
    pub fn watch(&self, id: &RequestId) -> oneshot::Receiver<()> {
        self.link.calls.watch(id)
    }

    pub fn fail(&self, id: &RequestId, error: Error) {
        self.link.calls.complete(id, Err(error));
    }

    /// Reports what belongs to no call, unless the inbox is too full.
    pub fn report(&self, fault: String) {
        if self.link.inbox.bytes().is_some_and(|bytes| bytes < self.link.limits.backlog_bytes) {
            self.link.deliver(Received::Fault(fault));
        }
    }

    /// Waits until this side closes the link, and then fails the pending calls.
    pub async fn closed(&self) {
        self.link.closed.wait().await;
        self.link.calls.end(&self.link.closed_error());
    }

    /// Ends `Incoming` and `Peer::close`.
    pub fn end(&self, flushed: Result<(), Closed>) {
        self.link.inbox.end();
        _ = self.link.flushed.set(flushed);
    }
}
