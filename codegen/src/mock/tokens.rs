//! The ids and tokens that a client chooses itself. In a replay they take the place of the recorded ones.

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use serde_json::Value;
use serde_json::value::RawValue;

use super::calls::Kind;
use crate::contract::Contract;

/// Where a request of MCP or LSP has a token, and where the server's frames then have it.
const PROGRESS: [(&str, &str); 3] = [
    ("/params/_meta/progressToken", "/params/progressToken"),
    ("/params/workDoneToken", "/params/token"),
    ("/params/partialResultToken", "/params/token"),
];

/// The same for MCP's `subscriptions/listen`, whose id names the subscription and is what the server cancels.
const SUBSCRIPTION: [(&str, &str); 3] = [
    ("/id", "/params/_meta/io.modelcontextprotocol~1subscriptionId"),
    ("/id", "/result/_meta/io.modelcontextprotocol~1subscriptionId"),
    ("/id", "/params/requestId"),
];

/// By a pointer into a server's frame, and then by the recorded value there as JSON: the client's own value.
#[derive(Default)]
pub struct Tokens(HashMap<&'static str, HashMap<String, Value>>);

/// The pointers at which both requests have a token.
pub fn in_both(recorded: &Value, sent: &Value) -> impl Iterator<Item = &'static str> {
    let pointers = PROGRESS.into_iter().map(|(pointer, _)| pointer);
    pointers.filter(|pointer| recorded.pointer(pointer).and(sent.pointer(pointer)).is_some())
}

impl Tokens {
    /// Notes the tokens of a frame that was `sent` in place of the `recorded` one.
    pub fn learn(&mut self, contract: &Contract, recorded: &Value, sent: &Value) {
        let mut revoked = contract.conventions.cancellation.values().filter_map(|c| c.revokes.as_deref());
        let is_subscription = revoked.any(|name| Kind::of(sent) == Kind::Request(name));
        for (from, to) in PROGRESS.into_iter().chain(SUBSCRIPTION.into_iter().filter(|_| is_subscription)) {
            if let Some((recorded, own)) = recorded.pointer(from).zip(sent.pointer(from)) {
                self.0.entry(to).or_default().insert(recorded.to_string(), own.clone());
            }
        }
    }

    /// A recorded frame of the server, with the client's own tokens.
    pub fn put_in<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let parsed = (!self.0.is_empty()).then(|| serde_json::from_str::<Value>(text).ok());
        let Some(mut frame) = parsed.flatten() else { return text.into() };
        let mut is_changed = false;
        for (pointer, names) in &self.0 {
            if let Some(token) = frame.pointer_mut(pointer)
                && let Some(own) = names.get(&token.to_string()).filter(|own| *own != token)
            {
                (*token, is_changed) = (own.clone(), true);
            }
        }
        if is_changed { frame.to_string().into() } else { text.into() }
    }
}

/// A recorded reply under another id. The other members keep their text, and so every digit.
pub fn with_id(reply: &str, id: &Value) -> String {
    let members: BTreeMap<String, &RawValue> = serde_json::from_str(reply).unwrap_or_default();
    let Some(recorded) = members.get("id").map(|id| id.get()) else { return reply.into() };
    let start = recorded.as_ptr().addr() - reply.as_ptr().addr();
    format!("{}{id}{}", &reply[..start], &reply[start + recorded.len()..])
}
