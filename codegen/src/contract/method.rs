//! Methods, and the four channels that they travel on.

use heck::ToUpperCamelCase;
use serde::{Deserialize, Serialize};
use strum_macros::Display;
pub use wiredrift_rpc::Side;

use super::{About, Shape, TypeName};

/// A sender and a kind of message. It displays as the name of its union of frames.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Display, Serialize, Deserialize)]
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
    pub about: About,
}

impl Method {
    /// A method with no params, result or docs yet.
    pub fn new(name: impl Into<String>, channel: Channel) -> Self {
        let about = About::default();
        Self { name: name.into(), channel, params: None, params_required: false, result: None, about }
    }

    /// The name in PascalCase. It may be empty, start with a digit, or be shared with another method.
    pub fn pascal_name(&self) -> String {
        self.name.to_upper_camel_case()
    }

    /// Its params and its result, where it has them.
    pub fn payloads(&self) -> impl Iterator<Item = &Shape> {
        self.params.iter().chain(&self.result)
    }
}
