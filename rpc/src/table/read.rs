//! Decodes a whole frame into one of a table's enums. The caller has chosen the frame's kind by choosing the
//! enum, so members of other kinds, such as a notification's `id`, are ignored.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::MapDeserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, Error, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::json_text::JsonText;
use super::{Method, Union};
use crate::payload;
use crate::{RawNotification, RawRequest, RequestId};

/// A placeholder until the frame's id is known, since `id` may follow `params`.
pub const NO_ID: RequestId = RequestId::Null;

/// The params of a frame, for the match arm of its method to consume.
pub struct Params<D> {
    input: D,
    origin: Origin,
}

/// What the frame had for `params`. For the last two, `input` may be `null`, `{}` or `[]` instead.
#[derive(Clone, Copy)]
enum Origin {
    Given,
    Null,
    Absent,
}

impl<'de, D: Deserializer<'de>> Params<D> {
    /// For a method with params.
    pub fn read<M: Method<Params: DeserializeOwned>, U>(
        self,
        variant: fn(M::Params) -> U,
    ) -> Result<U, D::Error> {
        match payload::read(self.input, "params", M::NAME) {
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
    payload::decode_params(params, |input| U::read_params(method, Params { input, origin }))
}

/// The body of an enum's `Deserialize`.
pub fn read_frame<'de, U: Union, D: Deserializer<'de>>(input: D) -> Result<U, D::Error> {
    input.deserialize_map(FrameVisitor(PhantomData))
}

/// The top-level members of a frame that JSON-RPC does not define.
pub type OtherMembers<'a> = Vec<(Cow<'a, str>, Value)>;

/// The body of an enum's `read_envelope`.
pub fn read_envelope<T: DeserializeOwned>(envelope: &mut T, members: OtherMembers) -> serde_json::Result<()> {
    let read = T::deserialize(MapDeserializer::<_, serde_json::Error>::new(members.into_iter()));
    *envelope = read.map_err(|cause| serde_json::Error::custom(format_args!("invalid frame: {cause}")))?;
    Ok(())
}

/// A string that is borrowed where the input allows.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Name<'a>(#[serde(borrow)] pub Cow<'a, str>);

struct FrameVisitor<U>(PhantomData<U>);

impl<'de, U: Union> Visitor<'de> for FrameVisitor<U> {
    type Value = U;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a JSON-RPC frame")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<U, A::Error> {
        let (mut id, mut method, mut decoded) = (None, None, None);
        // Params that come before the method are buffered, since their type is not yet known.
        let mut early: Option<JsonText> = None;
        let mut others = OtherMembers::new();
        while let Some(Name(name)) = members.next_key()? {
            match &*name {
                "id" if id.is_some() => return Err(Error::duplicate_field("id")),
                "method" if method.is_some() => return Err(Error::duplicate_field("method")),
                "params" if decoded.is_some() || early.is_some() => {
                    return Err(Error::duplicate_field("params"));
                }
                "id" => id = Some(members.next_value()?),
                "method" => method = Some(members.next_value::<Name>()?.0),
                "params" => match &method {
                    Some(method) => decoded = Some(members.next_value_seed(ParamsOf(method, PhantomData))?),
                    None => early = Some(members.next_value()?),
                },
                _ if U::HAS_ENVELOPE && name != "jsonrpc" => others.push((name, members.next_value()?)),
                _ => _ = members.next_value::<IgnoredAny>()?,
            }
        }
        let method = method.ok_or_else(|| Error::missing_field("method"))?;
        let mut frame: U = match decoded {
            Some(frame) => frame,
            None => from_text(&method, early.as_ref().map(|text| &*text.0)).map_err(to_outer_error)?,
        };
        if let Some(slot) = frame.id_mut() {
            *slot = id.ok_or_else(|| Error::missing_field("id"))?;
        }
        frame.read_envelope(others).map_err(to_outer_error)?;
        Ok(frame)
    }
}

/// Converts an error from buffered input. The outer deserializer then adds the right line and column.
fn to_outer_error<E: Error>(error: serde_json::Error) -> E {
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
        from_text(self.0, Some("null")).map_err(to_outer_error)
    }

    fn visit_some<D: Deserializer<'de>>(self, input: D) -> Result<U, D::Error> {
        U::read_params(self.0, Params { input, origin: Origin::Given })
    }
}
