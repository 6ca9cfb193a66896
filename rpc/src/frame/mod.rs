//! JSON-RPC 2.0 frames, independent of any protocol's methods.

use std::fmt;

use serde::{Deserialize, Serialize};

mod error;
mod framing;
#[cfg(feature = "headers")]
mod headers;
mod id;
mod kind;
mod message;

pub use error::ErrorObject;
pub use framing::Framing;
#[cfg(feature = "headers")]
pub use headers::Headers;
pub use id::RequestId;
pub use kind::{FrameKind, Presence};
pub use message::{Message, RawNotification, RawRequest, Response};

/// The value of the `jsonrpc` member.
pub(crate) const VERSION: &str = "2.0";

/// One end of a connection. Either end may send requests and notifications.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The end that connects.
    Client,
    /// The end that is connected to.
    Server,
}

impl Side {
    /// The other end.
    #[must_use]
    pub const fn other(self) -> Self {
        match self {
            Self::Client => Self::Server,
            Self::Server => Self::Client,
        }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
