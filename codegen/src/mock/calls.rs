//! Reads a client's frames, and checks its calls against the contract.

use std::borrow::Cow;

use serde_json::{Map, Value, json};
use wiredrift_rpc::{ErrorObject, FrameKind, Presence};

use crate::contract::{Contract, Form, Method, Side};
use crate::values::{Frames, Matcher, Problem, ValuePath};

/// What a frame is. A call has the name of its method.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind<'f> {
    Request(&'f str),
    Notification(&'f str),
    Reply,
    Invalid,
}

impl<'f> Kind<'f> {
    pub fn of(frame: &'f Value) -> Self {
        let presence = |name: &str| match frame.get(name) {
            None => Presence::Absent,
            Some(Value::Null) => Presence::Null,
            Some(_) => Presence::Value,
        };
        match (FrameKind::of(presence), frame["method"].as_str()) {
            (FrameKind::Request, Some(name)) => Self::Request(name),
            (FrameKind::Notification, Some(name)) => Self::Notification(name),
            (FrameKind::Result | FrameKind::Error, _) => Self::Reply,
            _ => Self::Invalid,
        }
    }

    /// Whether JSON-RPC has the server reply to it.
    pub fn gets_reply(self) -> bool {
        matches!(self, Self::Request(_) | Self::Invalid)
    }
}

pub struct CallChecker<'c> {
    frames: &'c Frames<'c>,
    matcher: Matcher<'c>,
}

impl<'c> CallChecker<'c> {
    pub fn new(frames: &'c Frames<'c>) -> Self {
        Self { frames, matcher: Matcher::new(frames.contract, Form::Read) }
    }

    /// The position of the method that `frame` calls, or the error that a server would answer it with.
    pub fn check(&mut self, frame: &Value) -> Result<usize, ErrorObject> {
        let (name, is_request) = match Kind::of(frame) {
            Kind::Request(name) => (name, true),
            Kind::Notification(name) => (name, false),
            _ => return Err(invalid_request("expected an object with a `method` that is a string")),
        };
        let contract = self.frames.contract;
        let position = self.frames.position(Side::Client, is_request, name);
        let position = position.ok_or_else(|| ErrorObject::method_not_found(name))?;
        let shape = &self.frames.methods[position].call;
        if self.matcher.may_accept(shape, frame) {
            return Ok(position);
        }
        let mut frame = Cow::Borrowed(frame);
        if contract.conventions.absent_params_are_empty && frame["params"].is_null() {
            frame.to_mut()["params"] = json!({});
        }
        let mismatches = self.matcher.mismatches(shape, &*frame, &ValuePath::Root);
        let Some(mismatch) = mismatches.iter().find(|mismatch| mismatch.problem != Problem::Unchecked) else {
            return Ok(position);
        };
        let (pointer, words) = (mismatch.pointer(), mismatch.describe(contract));
        let Some(path) = pointer.strip_prefix("/params") else {
            return Err(invalid_request(&format!("at {pointer}, {words}")));
        };
        let at = if path.is_empty() { "" } else { " at " };
        let error = ErrorObject::invalid_params(format!("invalid params{at}{path}: {words}"));
        Err(error.with_data(json!({ "path": path })))
    }
}

pub fn invalid_request(why: &str) -> ErrorObject {
    ErrorObject::new(ErrorObject::INVALID_REQUEST, format!("invalid request: {why}"))
}

/// The params of a call in one form, so that they can be compared: by name if they have names, and `{}` for none.
pub fn params_by_name<'f>(method: Option<&Method>, frame: &'f Value) -> Cow<'f, Value> {
    let labels = method.map_or(&[][..], |method| &method.positions);
    match &frame["params"] {
        Value::Null => Cow::Owned(json!({})),
        Value::Array(items) if items.len() <= labels.len() => {
            Cow::Owned(Map::from_iter(labels.iter().cloned().zip(items.iter().cloned())).into())
        }
        params => Cow::Borrowed(params),
    }
}

pub fn is_ping(contract: &Contract, frame: &Value) -> bool {
    contract.conventions.ping.as_deref().is_some_and(|ping| Kind::of(frame) == Kind::Request(ping))
}

/// The member of the params that has a request's id, if `frame` cancels a request of the client.
pub fn cancelled_member<'c>(contract: &'c Contract, frame: &Value) -> Option<&'c str> {
    let cancellation = contract.conventions.cancellation.get(&Side::Client)?;
    (Kind::of(frame) == Kind::Notification(&cancellation.method)).then_some(&cancellation.member)
}
