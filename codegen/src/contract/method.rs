//! Methods, and the four channels that they travel on.

use heck::ToUpperCamelCase;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};
use strum_macros::{Display, IntoStaticStr};
pub use wiredrift_rpc::Side;

use super::{About, Shape, TypeName};

/// A sender and a kind of message. It displays as the name of its union of frames.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, IntoStaticStr, Serialize, Deserialize,
)]
pub enum Channel {
    ClientRequest,
    ClientNotification,
    ServerRequest,
    ServerNotification,
}

impl Channel {
    pub const ALL: [Self; 4] =
        [Self::ClientRequest, Self::ClientNotification, Self::ServerRequest, Self::ServerNotification];

    /// The channel of `sender`'s requests, or of its notifications.
    pub fn new(sender: Side, is_request: bool) -> Self {
        match (sender, is_request) {
            (Side::Client, true) => Self::ClientRequest,
            (Side::Client, false) => Self::ClientNotification,
            (Side::Server, true) => Self::ServerRequest,
            (Side::Server, false) => Self::ServerNotification,
        }
    }

    pub fn sender(self) -> Side {
        match self {
            Self::ClientRequest | Self::ClientNotification => Side::Client,
            Self::ServerRequest | Self::ServerNotification => Side::Server,
        }
    }

    /// Whether its messages have an id and get a reply.
    pub fn is_request(self) -> bool {
        matches!(self, Self::ClientRequest | Self::ServerRequest)
    }

    /// The name of the union of this channel's whole frames.
    pub fn type_name(self) -> TypeName {
        TypeName::root(self.to_string())
    }
}

/// One method of one sender.
///
/// A payload's shape is a `Ref`, a nullable `Ref`, `Null` or `Any`: readers give all others a name.
#[derive(Debug, Clone, PartialEq)]
pub struct Method {
    pub name: String,
    /// Who sends it, and whether it is a request.
    pub channel: Channel,
    /// Its params, unless it declares none.
    pub params: Option<Shape>,
    pub params_required: bool,
    /// Its result. `None` for a notification, and for a request whose source does not say.
    pub result: Option<Shape>,
    /// The label of each param by position. Empty if they go only by name, or the source gives no labels.
    pub positions: Vec<String>,
    /// The errors that it declares. Several may share a code.
    pub errors: Vec<DeclaredError>,
    /// The references to errors that could not be read, such as those in another file.
    pub unread_errors: Vec<String>,
    /// Set for a client's request whose result is the id of a subscription.
    pub subscription: Option<Subscription>,
    /// The calls that the source gives as examples. They may not fit the params and the result.
    pub examples: Vec<ExampleCall>,
    pub about: About,
}

/// An example pairing of OpenRPC. It serializes to an entry of a method's `examples` in the contract file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ExampleCall {
    pub name: String,
    /// By name, also where they are sent by position.
    pub params: Map<String, Value>,
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub result: Option<Value>,
}

/// Reads a member for which `null` is a value.
fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(input).map(Some)
}

/// An error that a request may be answered with.
#[derive(Debug, Clone, PartialEq)]
pub struct DeclaredError {
    /// It can contain any text. In a finished contract, errors have the same name only if they are equal.
    pub name: String,
    pub code: i64,
    pub message: String,
    /// The shape of its `data`, if it declares any. Unless there is a `data_value`, it is named like a payload's.
    pub data: Option<Shape>,
    /// Its `data`, if the source gives a value and not a schema. `data` is then the shape of such values.
    pub data_value: Option<Value>,
    pub about: About,
}

impl DeclaredError {
    /// The shape that its `data` must have. A value in the source is only an example, and promises nothing.
    pub fn checked_data(&self) -> Option<&Shape> {
        self.data.as_ref().filter(|_| self.data_value.is_none())
    }

    /// The length of its message up to a placeholder such as `${id}` or `{id}`, if `message` starts with that, or 0.
    fn matching_length(&self, message: &str) -> usize {
        let before_placeholder =
            self.message.split_once('{').map(|(start, _)| start.strip_suffix('$').unwrap_or(start));
        let start = before_placeholder.unwrap_or(&self.message);
        if message.starts_with(start) { start.len() } else { 0 }
    }
}

/// A stream of items that a request starts, as in jsonrpsee. The contract has both methods that it names.
#[derive(Debug, Clone, PartialEq)]
pub struct Subscription {
    /// The server's notification that carries the items, as `{"subscription": id, "result": item}`. Several
    /// subscriptions may share it.
    pub notification: String,
    /// The client's request that ends it, with the params `[id]`.
    pub unsubscribe: String,
    /// The shape of an item, which is named like a payload's.
    pub item: Shape,
}

impl Subscription {
    /// The channels and names of its notification and its unsubscribe request.
    pub fn methods(&self) -> [(Channel, &str); 2] {
        [(Channel::ServerNotification, &self.notification), (Channel::ClientRequest, &self.unsubscribe)]
    }
}

impl Method {
    /// A method with no params, result or docs yet.
    pub fn new(name: impl Into<String>, channel: Channel) -> Self {
        let (positions, errors, unread_errors, examples, about) = Default::default();
        Self {
            name: name.into(),
            channel,
            params: None,
            params_required: false,
            result: None,
            positions,
            errors,
            unread_errors,
            subscription: None,
            examples,
            about,
        }
    }

    /// The name in PascalCase. It may be empty, start with a digit, or be shared with another method.
    pub fn pascal_name(&self) -> String {
        self.name.to_upper_camel_case()
    }

    /// The positions of the errors that a reply may stand for: those with its code, and of these the ones that its
    /// message names best, if it names any. The TypeScript client has the same rule.
    pub fn errors_matching(&self, code: i64, message: &str) -> Vec<usize> {
        let with_code = self.errors.iter().enumerate().filter(|(_, error)| error.code == code);
        let best = with_code.clone().map(|(_, error)| error.matching_length(message)).max();
        with_code
            .filter(|(_, error)| Some(error.matching_length(message)) == best)
            .map(|(at, _)| at)
            .collect()
    }

    /// Its params, its result and its subscription's item, where it has them.
    pub fn payloads(&self) -> impl Iterator<Item = &Shape> {
        self.params.iter().chain(&self.result).chain(self.subscription.iter().map(|s| &s.item))
    }

    /// Its payloads, and the `data` of its errors.
    pub fn shapes(&self) -> impl Iterator<Item = &Shape> {
        self.payloads().chain(self.errors.iter().filter_map(|error| error.data.as_ref()))
    }

    pub(super) fn shapes_mut(&mut self) -> impl Iterator<Item = &mut Shape> {
        let data = self.errors.iter_mut().filter_map(|error| error.data.as_mut());
        let item = self.subscription.iter_mut().map(|subscription| &mut subscription.item);
        self.params.iter_mut().chain(&mut self.result).chain(item).chain(data)
    }
}
