//! Frames with untyped payloads. All are written with `"jsonrpc": "2.0"`, and read with or without it.

use serde::de::{Error, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::error::ErrorObject;
use super::id::RequestId;
use super::kind::{FrameKind, Presence, present};

/// A request for any method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "jsonrpc", rename = "2.0")]
pub struct RawRequest {
    /// The id that the reply carries.
    pub id: RequestId,
    /// The method's name.
    pub method: String,
    /// The params, if the member is there.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub params: Option<Value>,
}

/// A notification for any method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "jsonrpc", rename = "2.0")]
pub struct RawNotification {
    /// The method's name.
    pub method: String,
    /// The params, if the member is there.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub params: Option<Value>,
}

/// The reply to a request.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// The request's id.
    pub id: RequestId,
    /// The `result` or the `error` member.
    pub outcome: Result<Value, ErrorObject>,
}

/// Any one frame.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Message {
    /// It has a `method` and an `id`.
    Request(RawRequest),
    /// It has a `method` and no `id`.
    Notification(RawNotification),
    /// It has no `method`.
    Response(Response),
}

/// A reply as it is written.
#[derive(Serialize)]
#[serde(tag = "jsonrpc", rename = "2.0")]
struct Reply<'a> {
    id: &'a RequestId,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a ErrorObject>,
}

impl Serialize for Response {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let outcome = self.outcome.as_ref();
        Reply { id: &self.id, result: outcome.ok(), error: outcome.err() }.serialize(output)
    }
}

impl<'de> Deserialize<'de> for Response {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match Message::deserialize(input)? {
            Message::Response(response) => Ok(response),
            _ => Err(Error::custom("expected a reply, found a frame with a `method`")),
        }
    }
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(expecting = "a JSON-RPC frame")]
        struct Members {
            #[serde(default, deserialize_with = "present")]
            id: Option<RequestId>,
            method: Option<String>,
            #[serde(default, deserialize_with = "present")]
            params: Option<Value>,
            #[serde(default, deserialize_with = "present")]
            result: Option<Value>,
            error: Option<ErrorObject>,
            /// With a flattened field serde reads only an object, and not an array of the members.
            #[serde(flatten)]
            _others: IgnoredAny,
        }

        let Members { id, method, params, result, error, .. } = Members::deserialize(input)?;
        let kind = FrameKind::of(|name| match name {
            "id" if id.is_some() => Presence::Value,
            "method" if method.is_some() => Presence::Value,
            "result" if result.is_some() => Presence::Value,
            "error" if error.is_some() => Presence::Value,
            _ => Presence::Absent,
        });
        // An error about a frame that could not be read may have no id, as in MCP.
        let id = id.or((kind == FrameKind::Error).then_some(RequestId::Null));
        let (id, method) = (|| id.ok_or_else(|| Error::missing_field("id")), method.unwrap_or_default());
        match kind {
            FrameKind::Request => Ok(Self::Request(RawRequest { id: id()?, method, params })),
            FrameKind::Notification => Ok(Self::Notification(RawNotification { method, params })),
            FrameKind::Result | FrameKind::Error => {
                let outcome = error.map_or(Ok(result.unwrap_or_default()), Err);
                Ok(Self::Response(Response { id: id()?, outcome }))
            }
            FrameKind::Invalid => Err(Error::custom("a frame needs a `method`, a `result` or an `error`")),
        }
    }
}
