//! Decodes a whole frame into one of a table's enums.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Method, Union};
use crate::payload::{self, Part};
use crate::{RawNotification, RawRequest, RequestId};

/// Stands in until the frame's id is known, since `id` may follow `params`.
pub const NO_ID: RequestId = RequestId::Null;

/// The params of a frame, for the match arm of its method to consume.
pub struct Params<D> {
    input: D,
    origin: Origin,
}

/// What the frame had for `params`. A method's type may be offered a stand-in for the last two.
#[derive(Clone, Copy)]
enum Origin {
    Given,
    Null,
    Absent,
}

impl<'de, D: Deserializer<'de>> Params<D> {
    /// For a method with params.
    pub fn read<M: Method, U>(self, variant: fn(M::Params) -> U) -> Result<U, D::Error> {
        match payload::read(self.input, Part::Params, M::NAME) {
            Ok(params) => Ok(variant(params)),
            Err(error) => Err(error),
        }
    }

    /// For a method without params.
    pub fn skip<U>(self, variant: U) -> Result<U, D::Error> {
        IgnoredAny::deserialize(self.input).map(|_| variant)
    }

    /// For a notification that is not in the table.
    pub fn unknown_notification(self, method: &str) -> Result<RawNotification, D::Error> {
        let params = match self.origin {
            Origin::Given => Some(Value::deserialize(self.input)?),
            Origin::Null => Some(Value::Null),
            Origin::Absent => None,
        };
        Ok(RawNotification { method: method.to_owned(), params })
    }

    /// For a request that is not in the table.
    pub fn unknown_request(self, method: &str) -> Result<RawRequest, D::Error> {
        let RawNotification { method, params } = self.unknown_notification(method)?;
        Ok(RawRequest { id: NO_ID, method, params })
    }
}

/// Builds the variant for `method` from the text of its params, if it has any.
pub(crate) fn from_text<U: Union>(method: &str, params: Option<&str>) -> serde_json::Result<U> {
    let origin = match params {
        Some("null") => Origin::Null,
        Some(_) => Origin::Given,
        None => Origin::Absent,
    };
    payload::with_stand_ins(params, |input| U::read_params(method, Params { input, origin }))
}

/// The body of an enum's `Deserialize`.
pub fn read_frame<'de, U: Union, D: Deserializer<'de>>(input: D) -> Result<U, D::Error> {
    input.deserialize_map(FrameVisitor(PhantomData))
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Member {
    Id,
    Method,
    Params,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
#[serde(transparent)]
struct MethodName<'a>(#[serde(borrow)] Cow<'a, str>);

struct FrameVisitor<U>(PhantomData<U>);

impl<'de, U: Union> Visitor<'de> for FrameVisitor<U> {
    type Value = U;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON-RPC frame")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<U, A::Error> {
        let (mut id, mut method, mut decoded) = (None, None, None);
        // Params that come before their method wait here.
        let mut early: Option<Box<RawValue>> = None;
        while let Some(member) = members.next_key()? {
            match member {
                Member::Id if id.is_some() => return Err(Error::duplicate_field("id")),
                Member::Method if method.is_some() => return Err(Error::duplicate_field("method")),
                Member::Params if decoded.is_some() || early.is_some() => {
                    return Err(Error::duplicate_field("params"));
                }
                Member::Id => id = Some(members.next_value()?),
                Member::Method => method = Some(members.next_value::<MethodName>()?.0),
                Member::Params => match &method {
                    Some(method) => decoded = Some(members.next_value_seed(ParamsOf(method, PhantomData))?),
                    None => early = Some(members.next_value()?),
                },
                Member::Other => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        let method = method.ok_or_else(|| Error::missing_field("method"))?;
        let mut frame: U = match decoded {
            Some(frame) => frame,
            None => from_text(&method, early.as_deref().map(RawValue::get)).map_err(relocate)?,
        };
        if let Some(slot) = frame.id_mut() {
            *slot = id.ok_or_else(|| Error::missing_field("id"))?;
        }
        Ok(frame)
    }
}

/// Passes on an error from a piece of the input, leaving the outer deserializer to say where it is.
fn relocate<E: Error>(error: serde_json::Error) -> E {
    E::custom(payload::without_position(&error))
}

/// Decodes params straight from the input.
struct ParamsOf<'a, U>(&'a str, PhantomData<U>);

impl<'de, U: Union> DeserializeSeed<'de> for ParamsOf<'_, U> {
    type Value = U;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<U, D::Error> {
        input.deserialize_option(self)
    }
}

impl<'de, U: Union> Visitor<'de> for ParamsOf<'_, U> {
    type Value = U;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("params")
    }

    fn visit_none<E: Error>(self) -> Result<U, E> {
        from_text(self.0, Some("null")).map_err(relocate)
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<U, D::Error> {
        U::read_params(self.0, Params { input, origin: Origin::Given })
    }
}
