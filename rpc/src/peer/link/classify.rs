//! Classifies an incoming frame, without decoding its payload.

use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Number;
use serde_json::value::RawValue;

use super::{Invocation, RawResult};
use crate::frame::VERSION;
use crate::payload::without_position;
use crate::peer::Error;
use crate::table::read::Name;
use crate::{ErrorObject, FrameKind, Presence, RequestId};

/// The id of an error about a frame whose own id could not be read.
pub const NO_ID: &str = "null";

/// An id, with its JSON text for the reply.
pub struct Id<'a> {
    pub value: RequestId,
    pub text: &'a str,
}

impl<'a> Id<'a> {
    pub const NULL: Self = Self { value: RequestId::Null, text: NO_ID };

    /// `None` if the JSON is no string, number or null.
    pub fn parse(text: &'a str) -> Option<Self> {
        let value = match (serde_json::from_str(text), text.as_bytes().first()) {
            (Ok(value), Some(first)) if *first != b'{' => value,
            // A number beyond the range of a float, such as `1e999`.
            (Err(_), Some(b'0'..=b'9')) => RequestId::Number(Number::from_f64(f64::MAX)?),
            (Err(_), Some(b'-')) => RequestId::Number(Number::from_f64(f64::MIN)?),
            _ => return None,
        };
        Some(Self { value, text })
    }
}

pub enum Frame<'a> {
    Request(Id<'a>, Invocation),
    Notification(Invocation),
    Reply(RequestId, RawResult),
    /// No method, result or error: a broken reply if a call has this id, and otherwise a broken request.
    Bare(Id<'a>),
    /// To be answered with this id and error.
    Invalid(&'a str, ErrorObject),
}

#[derive(Default)]
struct Members<'a> {
    jsonrpc: Option<&'a RawValue>,
    id: Option<&'a RawValue>,
    method: Option<&'a RawValue>,
    params: Option<&'a RawValue>,
    result: Option<&'a RawValue>,
    error: Option<&'a RawValue>,
    /// See [`Invocation::others`].
    others: String,
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a frame")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((Name(name), value)) = members.next_entry::<_, &RawValue>()? {
            let slot = match &*name {
                "jsonrpc" => &mut self.jsonrpc,
                "id" => &mut self.id,
                "method" => &mut self.method,
                "params" => &mut self.params,
                "result" => &mut self.result,
                "error" => &mut self.error,
                _ => {
                    let name = serde_json::to_string(&name).map_err(de::Error::custom)?;
                    let opening = if self.others.pop().is_some() { "," } else { "{" };
                    self.others.extend([opening, &name, ":", value.get(), "}"]);
                    continue;
                }
            };
            if slot.replace(value).is_some() {
                return Err(de::Error::custom(format_args!("duplicate field `{name}`")));
            }
        }
        Ok(self)
    }
}

pub fn invalid_request(reason: impl fmt::Display) -> ErrorObject {
    ErrorObject::new(ErrorObject::INVALID_REQUEST, format_args!("invalid request: {reason}"))
}

pub fn not_json(reason: impl fmt::Display) -> ErrorObject {
    ErrorObject::new(ErrorObject::PARSE_ERROR, format_args!("the frame is not JSON: {reason}"))
}

/// `text` starts with no white space.
pub fn frame(text: &str) -> Frame<'_> {
    let reason = match text.starts_with('{').then(|| serde_json::from_str(text)) {
        Some(Ok(members)) => return by_members(members),
        Some(Err(error)) => without_position(&error),
        None => "a frame is an object".to_owned(),
    };
    let error = serde_json::from_str::<IgnoredAny>(text).map_or_else(not_json, |_| invalid_request(reason));
    Frame::Invalid(NO_ID, error)
}

fn by_members(members: Members<'_>) -> Frame<'_> {
    let Members { jsonrpc, id, method, params, result, error, others } = members;
    let kind = FrameKind::of(|name| {
        let member = match name {
            "id" => id,
            "method" => method,
            "result" => result,
            _ => error,
        };
        member.map_or(
            Presence::Absent,
            |json| if json.get() == "null" { Presence::Null } else { Presence::Value },
        )
    });
    let [jsonrpc, id, method, result, error] =
        [jsonrpc, id, method, result, error].map(|member| member.map_or("null", RawValue::get));
    let id = match (kind, Id::parse(id)) {
        // A reply is never answered, however broken, or two peers could trade errors for ever.
        (FrameKind::Result, id) => return Frame::Reply(id.unwrap_or(Id::NULL).value, Ok(result.into())),
        (FrameKind::Error, id) => {
            return Frame::Reply(id.unwrap_or(Id::NULL).value, Err(remote_error(error)));
        }
        (FrameKind::Invalid, id) => return Frame::Bare(id.unwrap_or(Id::NULL)),
        (_, Some(id)) => id,
        (_, None) => {
            return Frame::Invalid(NO_ID, invalid_request("`id` must be a string, a number or null"));
        }
    };
    if jsonrpc != "null" && !serde_json::from_str::<&str>(jsonrpc).is_ok_and(|version| version == VERSION) {
        return Frame::Invalid(id.text, invalid_request("`jsonrpc` must be \"2.0\""));
    }
    let Ok(Name(method)) = serde_json::from_str(method) else {
        return Frame::Invalid(id.text, invalid_request("`method` must be a string"));
    };
    let invocation = Invocation {
        method: method.into(),
        params: params.map(|params| params.get().into()),
        others,
        decoded: None,
        conventions_applied: false,
    };
    if kind == FrameKind::Request { Frame::Request(id, invocation) } else { Frame::Notification(invocation) }
}

fn remote_error(json: &str) -> Error {
    match serde_json::from_str(json) {
        Ok(error) => Error::Remote(error),
        Err(cause) => {
            Error::InvalidReply(format!("invalid `error` in a reply: {}", without_position(&cause)))
        }
    }
}

/// The frames of a batch, of which there may be `limit`.
pub fn batch(text: &str, limit: usize) -> Result<Vec<&RawValue>, ErrorObject> {
    let mut input = serde_json::Deserializer::from_str(text);
    let frames = input.deserialize_seq(FirstFrames(limit + 1)).map_err(not_json)?;
    input.end().map_err(not_json)?;
    match frames.len() {
        0 => Err(invalid_request("the batch is empty")),
        length if length > limit => Err(invalid_request(format_args!("a batch may have {limit} frames"))),
        _ => Ok(frames),
    }
}

/// Keeps no more than this many, so that a long batch of tiny items takes no memory.
struct FirstFrames(usize);

impl<'de> Visitor<'de> for FirstFrames {
    type Value = Vec<&'de RawValue>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a batch")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let mut frames = Vec::new();
        while let Some(frame) = items.next_element()? {
            if frames.len() < self.0 {
                frames.push(frame);
            }
        }
        Ok(frames)
    }
}
