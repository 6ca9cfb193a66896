//! Sends the reply to a request, alone or with the others of its batch.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Link, Withdrawal};
use crate::ErrorObject;
use crate::peer::encoded::{Encoded, Outcome};

/// Where the reply to one request goes.
#[derive(Debug)]
pub struct ReplyTo {
    /// The JSON text of the id as it came. Parsing it and writing it again would turn `1e3` into `1000.0`.
    id: Box<str>,
    batch: Option<BatchReply>,
    /// Set if the other side can cancel the request.
    pub withdrawal: Option<Arc<Withdrawal>>,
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
    pub fn new(id: &str, batch: Option<&BatchReply>) -> Self {
        Self { id: id.into(), batch: batch.map(BatchReply::share), withdrawal: None }
    }

    pub fn id_bytes(&self) -> usize {
        self.id.len()
    }

    /// A reply that is too large becomes an error, so that the caller is not left waiting.
    pub(in crate::peer) fn answer(self, link: &Link, outcome: Outcome) {
        let is_wanted = self.withdrawal.as_ref().is_none_or(|withdrawal| link.rules.finish(withdrawal));
        let outcome = if is_wanted { outcome } else { Ok(Encoded::NOTHING) };
        let limit = link.limits.frame_bytes;
        let gathered = self.batch.as_ref().map_or(0, |batch| batch.0.lock().text.len() + 2);
        let mut reply = match outcome {
            Ok(result) => result.json().map(|json| frame(&self.id, "result", json)),
            Err(error) => Some(error_frame(&self.id, &error)),
        };
        if reply.as_ref().is_some_and(|reply| gathered + reply.len() > limit) {
            let message = format!("the reply is larger than the limit of {limit} bytes");
            reply = Some(error_frame(&self.id, &ErrorObject::internal(message)));
        }
        match self.batch {
            Some(batch) => batch.settle(link, reply),
            None => link.send_reply(reply),
        }
    }

    pub(in crate::peer) fn fail(self, link: &Link, error: ErrorObject) {
        self.answer(link, Err(error));
    }
}

/// The reply with `error` to the request whose id has this JSON text.
pub(crate) fn error_frame(id: &str, error: &ErrorObject) -> String {
    frame(id, "error", &serde_json::to_string(error).expect("an error holds only JSON"))
}

fn frame(id: &str, member: &str, json: &str) -> String {
    [r#"{"jsonrpc":"2.0","id":"#, id, ",\"", member, "\":", json, "}"].concat()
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
        if *shares == 0 {
            link.send_reply((!text.is_empty()).then(|| std::mem::take(text) + "]"));
        }
    }
}

impl Link {
    /// Ends the handling of a frame, which may have no reply.
    fn send_reply(&self, frame: Option<String>) {
        if let Some(frame) = frame {
            _ = self.after_send(self.outbox.send_reply(frame));
        }
        if self.is_exchange {
            self.outbox.close();
        }
    }
}
