//! A value's JSON form, borrowed from the value.

use std::fmt;

use serde::ser::{SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::{Number, Value};

use super::record::{Array, Object, Record};
use super::token::Codec;
use super::values::{Entries, List};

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

/// A value's JSON form, one level deep. Its parts are viewed as they are needed, so writing allocates nothing.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum View<'a> {
    /// Left out where it is an optional member, and `null` elsewhere.
    Absent,
    /// `null`, a boolean, an integer, or a string literal from the schema.
    Exact(Constant<'a>),
    Float(f64),
    Number(&'a Number),
    Str(&'a str),
    List(&'a dyn List),
    Tuple(&'a Array, &'a dyn Record),
    Map(&'a dyn Entries),
    Struct(&'a Object, &'a dyn Record),
    /// An object with the member `tag`, whose value is `case`, and then the members of `payload`.
    Tagged {
        tag: &'a str,
        case: &'a str,
        payload: &'a dyn Codec,
    },
    /// An object of this one member.
    Member(&'a str, &'a dyn Codec),
    /// Untyped JSON.
    Raw(&'a Value),
    /// A value that an enum keeps though its schema does not allow it.
    Unknown(&'a dyn Codec),
}

/// A callback for each member of an object.
pub type EachMember<'a> = &'a mut dyn FnMut(&str, &View);

/// The names that an object has written already, and that the value flattened into it must not repeat.
pub(super) enum Taken<'a> {
    None,
    Tag(&'a str, &'a Self),
    Fields(&'a Object, &'a Self),
}

impl Taken<'_> {
    #[inline]
    pub(super) fn contains(&self, name: &str) -> bool {
        let mut next = self;
        loop {
            next = match *next {
                Self::None => return false,
                Self::Tag(tag, outer) if tag != name => outer,
                Self::Fields(object, outer) if object.names().all(|own| own != name) => outer,
                _ => return true,
            };
        }
    }
}

impl<'a> View<'a> {
    /// Turns `Absent` into `null`, for a place where a value cannot be left out.
    #[inline]
    pub(super) fn present(self) -> Self {
        match self {
            Self::Absent => Self::Exact(Constant::Null),
            view => view,
        }
    }

    /// Does nothing unless it is an object. `each` is not a trait object, since most of encoding is this loop.
    pub(super) fn try_for_each_member<E>(
        &self,
        taken: &Taken,
        each: &mut impl FnMut(&str, &View) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut unless_taken =
            |name: &str, value: &View| if taken.contains(name) { Ok(()) } else { each(name, value) };
        let mut result = Ok(());
        let entries: &dyn Entries = match *self {
            Self::Struct(layout, record) => {
                record.with_fields(&mut |fields, rest| {
                    result = layout.try_for_each_member(fields, rest, taken, each);
                });
                return result;
            }
            Self::Tagged { tag, case, payload } => {
                unless_taken(tag, &View::Exact(Constant::Str(case)))?;
                return payload.view().try_for_each_member(&Taken::Tag(tag, taken), each);
            }
            Self::Member(name, value) => return unless_taken(name, &value.view()),
            Self::Unknown(value) => return value.view().try_for_each_member(taken, each),
            Self::Map(entries) => entries,
            Self::Raw(Value::Object(members)) => members,
            _ => return Ok(()),
        };
        entries.for_each_entry(&mut |name, value| {
            if result.is_ok() {
                result = unless_taken(name, value);
            }
        });
        result
    }

    /// Does nothing unless it is a list or a tuple.
    pub(super) fn for_each_item(&self, each: &mut dyn FnMut(&View)) {
        match *self {
            Self::List(list) => (0..).map_while(|index| list.item(index)).for_each(|item| each(&item.view())),
            Self::Tuple(layout, record) => {
                record.with_fields(&mut |fields, rest| layout.for_each_item(fields, rest, each));
            }
            _ => {}
        }
    }

    /// The text of a string, or `""` for any other value.
    pub fn text(self) -> &'a str {
        match self {
            Self::Exact(Constant::Str(text)) | Self::Str(text) => text,
            Self::Unknown(value) => value.view().text(),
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
            Self::List(_) | Self::Tuple(..) => {
                let (mut items, mut result) = (output.serialize_seq(None)?, Ok(()));
                self.for_each_item(&mut |item| {
                    if result.is_ok() {
                        result = items.serialize_element(item);
                    }
                });
                result.and_then(|()| items.end())
            }
            Self::Map(_) | Self::Struct(..) | Self::Tagged { .. } | Self::Member(..) => {
                let mut members = output.serialize_map(None)?;
                self.try_for_each_member(
                    &Taken::None,
                    // The usual members skip the large `match` around this.
                    &mut |name, value| match value {
                        View::Str(text) | View::Exact(Constant::Str(text)) => {
                            members.serialize_entry(name, *text)
                        }
                        View::Absent | View::Exact(Constant::Null) => members.serialize_entry(name, &()),
                        _ => members.serialize_entry(name, value),
                    },
                )?;
                members.end()
            }
            Self::Raw(value) => value.serialize(output),
            Self::Unknown(value) => value.view().serialize(output),
        }
    }
}
