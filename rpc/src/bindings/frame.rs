//! A frame with members of its own beside the usual ones.

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// A whole frame of a protocol that declares members beside `jsonrpc`, `id`, `method` and `params`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Frame<M, E> {
    /// The request or notification.
    #[serde(flatten)]
    pub message: M,
    /// The other members.
    #[serde(flatten)]
    pub envelope: E,
}

impl<'de, M: DeserializeOwned, E: DeserializeOwned> Deserialize<'de> for Frame<M, E> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let frame = Value::deserialize(input)?;
        let envelope = E::deserialize(&frame).map_err(Error::custom)?;
        Ok(Self { message: M::deserialize(frame).map_err(Error::custom)?, envelope })
    }
}
