//! Encodes one of a table's enums as a whole frame.

use std::fmt::{self, Debug};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::{Method, WriteUnion};
use crate::RequestId;
use crate::frame::VERSION;

/// The body of an enum's `Serialize`.
pub fn write_frame<U: WriteUnion, S: Serializer>(
    union: &U,
    id: Option<&RequestId>,
    method: &str,
    envelope: &impl Serialize,
    output: S,
) -> Result<S::Ok, S::Error> {
    Frame { jsonrpc: VERSION, id, method, params: Params(union), envelope }.serialize(output)
}

#[derive(Serialize)]
struct Frame<'a, P, E> {
    jsonrpc: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a RequestId>,
    method: &'a str,
    #[serde(flatten)]
    params: P,
    #[serde(flatten)]
    envelope: E,
}

/// An object with the member `params`, or with none.
struct Params<'a, U>(&'a U);

impl<U: WriteUnion> Serialize for Params<'_, U> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        let mut members = output.serialize_map(None)?;
        self.0.write_params(&mut members)?;
        members.end()
    }
}

/// JSON-RPC does not allow `"params": null`, so that is left out.
pub fn write_params<M: Method<Params: Serialize>, S: SerializeMap>(
    frame: &mut S,
    params: &M::Params,
    is_null: bool,
) -> Result<(), S::Error> {
    if is_null { Ok(()) } else { frame.serialize_entry("params", params) }
}

/// Writes the params of an unknown method as they came.
pub fn write_unknown<S: SerializeMap>(frame: &mut S, params: &Option<Value>) -> Result<(), S::Error> {
    params.as_ref().map_or(Ok(()), |params| frame.serialize_entry("params", params))
}

/// Says whether params are written as `null`. Inherent methods take priority over [`NeverNull`], so this
/// recognizes the types below even behind an alias, and does not instantiate `Serialize` a second time.
pub struct NullCheck<'a, T>(pub &'a T);

impl<T> NullCheck<'_, Option<T>> {
    /// Whether it is written as `null`.
    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }
}

impl NullCheck<'_, ()> {
    /// Whether it is written as `null`.
    pub fn is_null(&self) -> bool {
        true
    }
}

impl NullCheck<'_, Value> {
    /// Whether it is written as `null`.
    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }
}

/// The fallback of [`NullCheck`] for all other types.
pub trait NeverNull {
    /// Always false.
    fn is_null(&self) -> bool {
        false
    }
}

impl<T> NeverNull for NullCheck<'_, T> {}

/// Formats a variant as `#[derive(Debug)]` would.
pub fn debug(
    f: &mut fmt::Formatter,
    variant: &str,
    id: Option<&RequestId>,
    params: Option<&dyn Debug>,
    envelope: Option<&dyn Debug>,
) -> fmt::Result {
    let fields = [("params", params), ("envelope", envelope)];
    let fields = fields.into_iter().filter_map(|(name, value)| Some((name, value?)));
    match id {
        Some(id) => fields
            .fold(f.debug_struct(variant).field("id", id), |f, (name, value)| f.field(name, value))
            .finish(),
        None => fields.fold(&mut f.debug_tuple(variant), |f, (_, value)| f.field(value)).finish(),
    }
}
