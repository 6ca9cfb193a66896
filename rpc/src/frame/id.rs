use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Number;

/// Pairs a reply with its request. Each side chooses its own ids, so both may use the same one.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(untagged)]
pub enum RequestId {
    /// A number, usually an integer. One that fits no 64-bit integer is stored as a float. The peer's reply
    /// still has the digits that the request had.
    Number(Number),
    /// A string. `"1"` and `1` are different ids.
    String(String),
    /// The id of an error about a frame whose own id could not be read. A request may have it too.
    Null,
}

impl From<i64> for RequestId {
    fn from(id: i64) -> Self {
        Self::Number(id.into())
    }
}

impl From<&str> for RequestId {
    fn from(id: &str) -> Self {
        Self::String(id.to_owned())
    }
}

impl From<String> for RequestId {
    fn from(id: String) -> Self {
        Self::String(id)
    }
}

impl fmt::Display for RequestId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(id) => write!(f, "{id}"),
            Self::String(id) => write!(f, "{id:?}"),
            Self::Null => f.write_str("null"),
        }
    }
}

impl<'de> Deserialize<'de> for RequestId {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(IdVisitor)
    }
}

struct IdVisitor;

impl<'de> Visitor<'de> for IdVisitor {
    type Value = RequestId;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a request id: a string, a number or null")
    }

    fn visit_i64<E>(self, id: i64) -> Result<RequestId, E> {
        Ok(id.into())
    }

    fn visit_u64<E>(self, id: u64) -> Result<RequestId, E> {
        Ok(RequestId::Number(id.into()))
    }

    fn visit_f64<E: Error>(self, id: f64) -> Result<RequestId, E> {
        Number::from_f64(id)
            .map(RequestId::Number)
            .ok_or_else(|| E::invalid_value(Unexpected::Float(id), &self))
    }

    fn visit_i128<E: Error>(self, id: i128) -> Result<RequestId, E> {
        Number::from_i128(id).map_or_else(|| self.visit_f64(id as f64), |id| Ok(RequestId::Number(id)))
    }

    fn visit_u128<E: Error>(self, id: u128) -> Result<RequestId, E> {
        Number::from_u128(id).map_or_else(|| self.visit_f64(id as f64), |id| Ok(RequestId::Number(id)))
    }

    /// With serde_json's `arbitrary_precision`, a number can come as a map.
    fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<RequestId, A::Error> {
        let id = Number::deserialize(MapAccessDeserializer::new(members));
        id.map(RequestId::Number).map_err(|_| Error::invalid_type(Unexpected::Map, &self))
    }

    fn visit_str<E>(self, id: &str) -> Result<RequestId, E> {
        Ok(id.into())
    }

    fn visit_unit<E>(self) -> Result<RequestId, E> {
        Ok(RequestId::Null)
    }
}
