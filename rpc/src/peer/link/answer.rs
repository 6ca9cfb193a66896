//! Sends the reply to a request, alone or with the others of its batch.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use super::Link;
use crate::frame::Reply;
use crate::{ErrorObject, RequestId};

/// Where the reply to one request goes.
#[derive(Debug)]
pub struct ReplyTo {
    pub id: RequestId,
    batch: Option<BatchReply>,
}

/// One request's share in the reply to a batch. The reply is sent when every share is answered or dismissed.
#[derive(Debug)]
pub struct BatchReply(Arc<Mutex<Replies>>);

#[derive(Debug)]
struct Replies {
    shares: usize,
    /// The array so far, without its closing bracket.
    text: String,
}

impl ReplyTo {
    pub fn new(id: RequestId, batch: Option<&BatchReply>) -> Self {
        Self { id, batch: batch.map(BatchReply::share) }
    }

    pub fn id_bytes(&self) -> usize {
        if let RequestId::String(id) = &self.id { id.len() } else { 0 }
    }

    /// A result that cannot be sent becomes an error, so that the caller is not left waiting.
    pub(in crate::peer) fn answer<T: Serialize>(self, link: &Link, outcome: Result<&T, &ErrorObject>) {
        let limit = link.limits.frame_bytes;
        let gathered = self.batch.as_ref().map_or(0, |batch| batch.0.lock().text.len() + 2);
        let reply = match serde_json::to_string(&Reply::new(&self.id, outcome)) {
            Ok(reply) if gathered + reply.len() <= limit => Some(reply),
            Ok(_) => self.error_reply(format!("the reply is larger than the limit of {limit} bytes")),
            Err(error) => self.error_reply(format!("the result cannot be written as JSON: {error}")),
        };
        self.settle(link, reply);
    }

    pub(in crate::peer) fn fail(self, link: &Link, error: &ErrorObject) {
        self.answer::<()>(link, Err(error));
    }

    pub(in crate::peer) fn settle(self, link: &Link, reply: Option<String>) {
        match (self.batch, reply) {
            (Some(batch), reply) => batch.settle(link, reply),
            (None, Some(reply)) => link.send_reply(reply),
            (None, None) => {}
        }
    }

    fn error_reply(&self, message: String) -> Option<String> {
        serde_json::to_string(&Reply::<()>::new(&self.id, Err(&ErrorObject::internal(message)))).ok()
    }
}

impl BatchReply {
    pub(super) fn new() -> Self {
        Self(Arc::new(Mutex::new(Replies { shares: 1, text: String::new() })))
    }

    fn share(&self) -> Self {
        self.0.lock().shares += 1;
        Self(self.0.clone())
    }

    pub(super) fn settle(self, link: &Link, reply: Option<String>) {
        let Replies { shares, text } = &mut *self.0.lock();
        if let Some(reply) = reply {
            text.push(if text.is_empty() { '[' } else { ',' });
            text.push_str(&reply);
        }
        *shares -= 1;
        if *shares == 0 && !text.is_empty() {
            link.send_reply(std::mem::take(text) + "]");
        }
    }
}

impl Link {
    fn send_reply(&self, frame: String) {
        _ = self.after_send(self.outbox.send_reply(frame));
    }
}
