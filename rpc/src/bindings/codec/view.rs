//! A value's JSON form, borrowed from the value.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::{Number, Value};

/// Up to here, a float represents every integer exactly.
const EXACT_FLOATS: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// From here on, a whole float may be an integer that the JSON parser had to round.
const ROUNDED_INTEGERS: f64 = i64::MAX as f64;

/// The value of `1` or `1.0`.
#[inline]
pub(super) fn whole(number: &Number) -> Option<i128> {
    let is_whole = |float: &f64| float.fract() == 0.0 && float.abs() < ROUNDED_INTEGERS;
    number.as_i128().or_else(|| number.as_f64().filter(is_whole).map(|float| float as i128))
}

/// A literal value in a schema, from `const` or `enum`.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Constant<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Str(&'a str),
}

impl<'a> Constant<'a> {
    pub(super) fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::Null => Some(Self::Null),
            Value::Bool(value) => Some(Self::Bool(*value)),
            Value::Number(number) => whole(number).map(Self::Integer),
            Value::String(text) => Some(Self::Str(text)),
            Value::Array(_) | Value::Object(_) => None,
        }
    }
}

impl fmt::Display for Constant<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Str(text) => write!(f, "{text:?}"),
        }
    }
}

/// A value's JSON form.
#[allow(missing_docs)]
pub enum View<'a> {
    /// Left out where it is an optional member, and `null` elsewhere.
    Absent,
    /// `null`, a boolean, an integer, or a string literal from the schema.
    Exact(Constant<'a>),
    Float(f64),
    Number(&'a Number),
    Str(&'a str),
    Array(Vec<View<'a>>),
    Object(Vec<(&'a str, View<'a>)>),
    /// Untyped JSON.
    Raw(&'a Value),
    /// A value that an enum keeps though its schema does not allow it.
    Unknown(Box<View<'a>>),
}

impl<'a> View<'a> {
    /// Turns `Absent` into `null`, for a place where a value cannot be left out.
    pub(super) fn present(self) -> Self {
        match self {
            Self::Absent => Self::Exact(Constant::Null),
            view => view,
        }
    }

    pub(super) fn into_members(self) -> Vec<(&'a str, Self)> {
        match self {
            Self::Object(members) => members,
            Self::Raw(Value::Object(members)) => {
                members.iter().map(|(name, value)| (&**name, Self::Raw(value))).collect()
            }
            Self::Unknown(view) => view.into_members(),
            _ => Vec::new(),
        }
    }

    /// The text of a string, or `""` for any other value.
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
