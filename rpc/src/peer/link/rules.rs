//! Follows a protocol's conventions: answers `ping`, and sends and obeys cancellations.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::SetOnce;

use super::{Invocation, Link, Received};
use crate::conventions::{Cancellation, Conventions, StreamableHttp};
use crate::peer::{Encoded, Error};
use crate::{ErrorObject, RequestId, Side};

#[derive(Default)]
pub struct Rules {
    /// The conventions, and which side this is.
    followed: OnceLock<(&'static Conventions, Side)>,
    pub has_ping_handler: AtomicBool,
    pub is_http_client: AtomicBool,
    /// The unanswered requests that the other side can cancel, and how many copies of each it has sent.
    open: Mutex<HashMap<RequestId, (Arc<Withdrawal>, usize)>>,
}

/// Tells an incoming request that it was cancelled.
#[derive(Debug)]
pub struct Withdrawal {
    id: RequestId,
    /// Set to whether the request still needs a reply.
    pub happened: SetOnce<bool>,
}

impl Rules {
    /// Only the first call counts.
    pub fn follow(&self, conventions: Option<&'static Conventions>, side: Side) {
        if let Some(conventions) = conventions {
            self.followed.get_or_init(|| (conventions, side));
        }
    }

    pub fn conventions(&self) -> &'static Conventions {
        self.followed.get().map_or(&Conventions::NONE, |(conventions, _)| conventions)
    }

    /// The notification to send if this side's call of `method` is dropped.
    pub fn cancellation_of(&self, method: &str) -> Option<&'static Cancellation> {
        let (conventions, side) = self.followed.get()?;
        // Closing the request's stream cancels it.
        let is_implied = self.is_http_client.load(Ordering::Relaxed)
            && matches!(conventions.streamable_http, Some(StreamableHttp::Stateless { .. }));
        let applies = |rule: &&Cancellation| !is_implied && !rule.is_manual && rule.revokes.is_none();
        conventions.cancellation(*side).filter(applies).filter(|rule| !rule.except.contains(&method))
    }

    /// Whether the other side can end this side's call of `method`.
    pub fn is_revocable(&self, method: &str) -> bool {
        let rule = self.followed.get().and_then(|(conventions, side)| conventions.cancellation(side.other()));
        rule.is_some_and(|rule| rule.revokes == Some(method))
    }

    /// Forgets a request that is being answered, and says whether its reply should be sent.
    pub fn finish(&self, withdrawal: &Withdrawal) -> bool {
        let mut open = self.open.lock();
        if let Some(needs_reply) = withdrawal.happened.get() {
            return *needs_reply;
        }
        if let Entry::Occupied(mut entry) = open.entry(withdrawal.id.clone()) {
            entry.get_mut().1 -= 1;
            if entry.get().1 == 0 {
                entry.remove();
            }
        }
        true
    }

    fn track(&self, id: &RequestId) -> Arc<Withdrawal> {
        let fresh = || (Arc::new(Withdrawal { id: id.clone(), happened: SetOnce::new() }), 0);
        let mut open = self.open.lock();
        let (withdrawal, copies) = open.entry(id.clone()).or_insert_with(fresh);
        *copies += 1;
        withdrawal.clone()
    }

    fn withdraw(&self, id: &RequestId, needs_reply: bool) {
        let mut open = self.open.lock();
        if let Some((withdrawal, _)) = open.remove(id) {
            _ = withdrawal.happened.set(needs_reply);
        }
    }
}

impl Link {
    /// Tells the other side that the call `id` was dropped.
    pub fn cancel(&self, rule: &Cancellation, id: &RequestId) {
        let frame = json!({"jsonrpc": "2.0", "method": rule.method, "params": {rule.member: id}});
        _ = self.try_send(frame.to_string());
    }

    /// Applies the conventions to an event, once. Gives it back unless it is answered.
    pub fn apply_conventions(&self, mut event: Received) -> Option<Received> {
        let Some((conventions, side)) = self.rules.followed.get() else { return Some(event) };
        let (Received::Request(call, ..) | Received::Notification(call)) = &mut event else {
            return Some(event);
        };
        if std::mem::replace(&mut call.conventions_applied, true) {
            return Some(event);
        }
        match (event, conventions.cancellation(side.other())) {
            (Received::Request(call, _, reply_to), _) if self.answers_ping(conventions, &call) => {
                reply_to.answer(self, Encoded::new(&json!({})));
                None
            }
            (Received::Request(call, id, mut reply_to), Some(rule))
                if rule.revokes.is_none() && !rule.except.contains(&&*call.method) =>
            {
                reply_to.withdrawal = Some(self.rules.track(&id));
                Some(Received::Request(call, id, reply_to))
            }
            (Received::Notification(call), Some(rule)) if *call.method == *rule.method => {
                self.on_cancellation(rule, &call);
                Some(Received::Notification(call))
            }
            (event, _) => Some(event),
        }
    }

    fn answers_ping(&self, conventions: &Conventions, call: &Invocation) -> bool {
        conventions.ping == Some(&call.method) && !self.rules.has_ping_handler.load(Ordering::Relaxed)
    }

    fn on_cancellation(&self, rule: &Cancellation, call: &Invocation) -> Option<()> {
        let params: Value = serde_json::from_str(call.params.as_deref()?).ok()?;
        let id = serde_json::from_value(params.get(rule.member)?.clone()).ok()?;
        if rule.revokes.is_none() {
            self.rules.withdraw(&id, rule.needs_reply);
        } else if self.calls.is_revocable(&id) {
            let error = ErrorObject::new(ErrorObject::CANCELLED, "the other side cancelled the request");
            self.calls.complete(&id, Err(Error::Remote(error.with_data(params))));
        }
        Some(())
    }
}
