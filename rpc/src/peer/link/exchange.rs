//! A link for one frame and its reply. It has no transport and no task: an HTTP request moves both.

use super::classify::{NO_ID, invalid_request};
use super::{Link, answer};
use crate::peer::decoded::Decoder;
use crate::peer::{Closed, Incoming, Limits, Peer};

pub struct Exchange {
    /// The events of the frame.
    pub incoming: Incoming,
    has_requests: bool,
}

impl Exchange {
    pub fn new(frame: &[u8], limits: Limits, decoder_of: impl FnOnce(&str) -> Option<Decoder>) -> Self {
        let link = Link::new(limits, true);
        if link.receive_in_one_pass(frame, decoder_of).is_none() {
            link.receive(frame);
        }
        link.inbox.end();
        Self { has_requests: link.inbox.has_requests(), incoming: Incoming { peer: Peer::new(link) } }
    }

    /// Waits until every request is answered or dismissed.
    pub async fn reply(&self) -> Option<String> {
        let outbox = &self.incoming.peer.link().outbox;
        if self.has_requests {
            outbox.has_frames().await;
        }
        let mut frames = Vec::new();
        outbox.take(&mut frames);
        frames.pop()
    }
}

/// A handler may have kept its peer, and may be waiting for it to close.
impl Drop for Exchange {
    fn drop(&mut self) {
        _ = self.incoming.peer.link().closed.set(Closed::Ended);
    }
}

/// The reply to a frame that is not read at all.
pub(crate) fn refusal(reason: &str) -> String {
    answer::error_frame(NO_ID, &invalid_request(reason))
}
