//! Decides what kind of frame a JSON object is. The runtime and `wiredrift` both ask here.

use serde::{Deserialize, Deserializer};

/// What an object has for one member.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// The member is not there.
    Absent,
    /// The member is `null`.
    Null,
    /// The member has any other value.
    Value,
}

/// The kind of a frame. Whether its members have the right types is for the caller to check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameKind {
    /// It has a `method` and an `id`.
    Request,
    /// It has a `method` and no `id`.
    Notification,
    /// A reply with a `result`. Like `Error`, it may lack its `id`.
    Result,
    /// A reply with an `error`.
    Error,
    /// It has no `method`, `result` or `error`.
    Invalid,
}

impl FrameKind {
    /// Classifies an object by its members `id`, `method`, `result` and `error`.
    ///
    /// Some peers write unused members as `null`. So a null `method` or `error` counts as absent, and an error
    /// wins over a result. A null `result` or `id` is valid JSON-RPC, and counts as present.
    #[inline]
    pub fn of(member: impl Fn(&str) -> Presence) -> Self {
        if member("method") == Presence::Value {
            if member("id") == Presence::Absent { Self::Notification } else { Self::Request }
        } else if member("error") == Presence::Value {
            Self::Error
        } else if member("result") != Presence::Absent {
            Self::Result
        } else {
            Self::Invalid
        }
    }
}

/// Reads a member for which `null` is a value: only an absent one is `None`.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Option<T>, D::Error> {
    T::deserialize(input).map(Some)
}
