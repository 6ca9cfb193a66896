//! The JSON that a value stands for, borrowed from it.

use serde::{Serialize, Serializer};
use serde_json::{Number, Value};

use super::{Codec, Constant};

/// Up to here, a float holds every integer.
const EXACT_FLOATS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The JSON that a value stands for.
#[allow(missing_docs)]
pub enum View<'a> {
    /// Left out where it is an optional member, and `null` elsewhere.
    Absent,
    /// `null`, a boolean, an integer, or a string that the source spells out.
    Exact(Constant<'a>),
    Float(f64),
    Number(&'a Number),
    Str(&'a str),
    Array(Vec<View<'a>>),
    Object(Vec<(&'a str, View<'a>)>),
    /// Of no type.
    Raw(&'a Value),
    /// What an enum keeps though its source does not allow it.
    Unknown(Box<View<'a>>),
}

/// The body of a type's `Serialize`.
pub fn serialize<S: Serializer>(value: &dyn Codec, output: S) -> Result<S::Ok, S::Error> {
    value.view().serialize(output)
}

impl<'a> View<'a> {
    /// The same in a place where it cannot be left out.
    pub(super) fn present(self) -> Self {
        match self {
            Self::Absent => Self::Exact(Constant::Null),
            view => view,
        }
    }

    pub(super) fn into_members(self) -> Vec<(&'a str, Self)> {
        match self {
            Self::Object(members) => members,
            Self::Raw(Value::Object(members)) => members.view().into_members(),
            Self::Unknown(view) => view.into_members(),
            _ => Vec::new(),
        }
    }

    /// The text of a string, and nothing for any other value.
    pub fn text(self) -> &'a str {
        match self {
            Self::Exact(Constant::Str(text)) | Self::Str(text) => text,
            Self::Unknown(view) => view.text(),
            _ => "",
        }
    }
}

impl Serialize for View<'_> {
    fn serialize<S: Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Absent | Self::Exact(Constant::Null) => output.serialize_unit(),
            Self::Exact(Constant::Bool(value)) => output.serialize_bool(*value),
            Self::Exact(Constant::Integer(value)) => match (i64::try_from(*value), u64::try_from(*value)) {
                (_, Ok(value)) => output.serialize_u64(value),
                (Ok(value), _) => output.serialize_i64(value),
                _ => output.serialize_i128(*value),
            },
            Self::Exact(Constant::Str(text)) | Self::Str(text) => output.serialize_str(text),
            // Every reader takes `1` for a float, but not every one takes `1.0` for an integer.
            Self::Float(value) if value.fract() == 0.0 && value.abs() <= EXACT_FLOATS => {
                output.serialize_i64(*value as i64)
            }
            Self::Float(value) => output.serialize_f64(*value),
            Self::Number(number) => number.serialize(output),
            Self::Array(items) => output.collect_seq(items),
            Self::Object(members) => output.collect_map(members.iter().map(|(name, value)| (name, value))),
            Self::Raw(value) => value.serialize(output),
            Self::Unknown(view) => view.serialize(output),
        }
    }
}
