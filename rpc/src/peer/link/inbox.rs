//! Requests and notifications that wait to be taken, in the order in which they arrived.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::task::Poll;

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::ReplyTo;
use crate::RequestId;
use crate::peer::decoded::Decoded;

/// What a request and a notification share.
#[derive(Debug)]
pub struct Invocation {
    pub method: Arc<str>,
    /// JSON text.
    pub params: Option<Box<str>>,
    /// The text of an object with the top-level members that JSON-RPC does not define; empty for none.
    pub others: String,
    /// The same as `params`, if they have been decoded already.
    pub decoded: Option<Decoded>,
    /// Whether the conventions have been applied to it. It may have come before they were known.
    pub conventions_applied: bool,
}

pub enum Received {
    Request(Invocation, RequestId, ReplyTo),
    Notification(Invocation),
    Fault(String),
}

#[derive(Default)]
pub struct Inbox {
    state: Mutex<State>,
    /// Requests that were taken and are not yet answered.
    pub unanswered: AtomicUsize,
    pub wake_consumer: Notify,
}

#[derive(Default)]
struct State {
    events: VecDeque<Received>,
    bytes: usize,
    requests: usize,
    ended: bool,
    ignored: bool,
}

impl Received {
    /// Its approximate size in memory.
    fn bytes(&self) -> usize {
        let text = |call: &Invocation| {
            call.method.len() + call.params.as_deref().map_or(0, str::len) + call.others.len()
        };
        size_of::<Self>()
            + match self {
                Self::Request(call, _, reply_to) => text(call) + 2 * reply_to.id_bytes(),
                Self::Notification(call) => text(call),
                Self::Fault(message) => message.len(),
            }
    }

    fn is_request(&self) -> bool {
        matches!(self, Self::Request(..))
    }
}

impl State {
    fn remove(&mut self, index: usize) -> Option<Received> {
        let event = self.events.remove(index)?;
        self.bytes -= event.bytes();
        self.requests -= usize::from(event.is_request());
        Some(event)
    }
}

impl Inbox {
    /// Returns the event if `Incoming` was dropped.
    pub fn push(&self, event: Received) -> Option<Received> {
        let mut state = self.state.lock();
        if state.ignored {
            return Some(event);
        }
        state.bytes += event.bytes();
        state.requests += usize::from(event.is_request());
        state.events.push_back(event);
        drop(state);
        self.wake_consumer.notify_one();
        None
    }

    /// The next event, or `None` after the last. Without `may_reply`, only a notification is returned.
    pub fn pop(&self, may_reply: bool) -> Poll<Option<Received>> {
        let mut state = self.state.lock();
        match state.events.front() {
            Some(event) if may_reply || matches!(event, Received::Notification(_)) => {
                Poll::Ready(state.remove(0))
            }
            None if state.ended => Poll::Ready(None),
            _ => Poll::Pending,
        }
    }

    /// The next request, ahead of any notifications.
    pub fn pop_request(&self) -> Option<Received> {
        let mut state = self.state.lock();
        if state.requests == 0 {
            return None;
        }
        let index = state.events.iter().position(Received::is_request)?;
        state.remove(index)
    }

    #[cfg(feature = "http")]
    pub fn has_requests(&self) -> bool {
        self.state.lock().requests > 0
    }

    /// The size of the queued events, or `None` if `Incoming` was dropped.
    pub fn bytes(&self) -> Option<usize> {
        let state = self.state.lock();
        (!state.ignored).then_some(state.bytes)
    }

    pub fn end(&self) {
        self.state.lock().ended = true;
        self.wake_consumer.notify_one();
    }

    /// Refuses further events, and returns those that are still queued.
    pub fn ignore(&self) -> VecDeque<Received> {
        std::mem::replace(&mut *self.state.lock(), State { ignored: true, ..State::default() }).events
    }
}
