use std::sync::atomic::Ordering;
use std::task::Poll;

use super::link::Received;
use super::{Event, IncomingNotification, IncomingRequest, Peer};
use crate::ErrorObject;

/// The receiving end of a connection: requests and notifications, in the order in which they were sent.
///
/// Leaving it unread makes the other side wait. Once it is dropped, requests are answered with
/// "unknown method" and notifications are discarded.
#[derive(Debug)]
pub struct Incoming {
    pub(super) peer: Peer,
}

impl Incoming {
    /// The sending end of the same connection.
    pub fn peer(&self) -> &Peer {
        &self.peer
    }

    /// The next event, or `None` when the link has closed and every earlier event has been returned.
    /// No event is lost if the future is dropped.
    pub async fn next(&mut self) -> Option<Event> {
        let inbox = &self.peer.link().inbox;
        loop {
            tokio::task::coop::consume_budget().await;
            match inbox.pop(self.may_reply()) {
                Poll::Ready(received) => match self.admit(received?) {
                    Some(event) => return Some(event),
                    None => continue,
                },
                Poll::Pending => inbox.wake_consumer.notified().await,
            }
        }
    }

    /// The next request, ahead of any notifications, once this side has started a call since `started`.
    pub(super) async fn next_callback(&mut self, started: i64) -> IncomingRequest {
        let link = self.peer.link();
        while link.calls.started() == started {
            link.calls.wake_watcher.notified().await;
        }
        loop {
            match self.may_reply().then(|| link.inbox.pop_request()).flatten() {
                Some(request) => match self.admit(request) {
                    Some(Event::Request(request)) => return request,
                    _ => continue,
                },
                None => link.inbox.wake_consumer.notified().await,
            }
        }
    }

    /// Replies are queued without waiting. To bound them, no request is served while too many are unwritten.
    fn may_reply(&self) -> bool {
        let link = self.peer.link();
        link.is_exchange || link.outbox.reply_bytes() < link.limits.queue_bytes
    }

    /// Refuses a request that is over the limit. Making it wait would delay the notifications behind it.
    fn admit(&self, received: Received) -> Option<Event> {
        let link = self.peer.link();
        link.wake_reader.notify_one();
        let limit = link.limits.in_flight;
        match link.apply_conventions(received)? {
            Received::Request(_, _, reply_to) if link.inbox.unanswered.load(Ordering::Relaxed) >= limit => {
                let message = format!("{limit} requests are already in flight; try again later");
                reply_to.fail(link, ErrorObject::new(ErrorObject::SERVER_ERROR, message));
                None
            }
            Received::Request(call, id, reply_to) => {
                Some(Event::Request(IncomingRequest::new(self.peer.clone(), call, id, reply_to)))
            }
            Received::Notification(call) => Some(Event::Notification(IncomingNotification(call))),
            Received::Fault(message) => Some(Event::Fault(message)),
        }
    }
}

impl Drop for Incoming {
    fn drop(&mut self) {
        let link = self.peer.link();
        for event in link.inbox.ignore() {
            link.deliver(event);
        }
        link.wake_reader.notify_one();
    }
}
