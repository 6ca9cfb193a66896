//! Reads and writes generated types.
//!
//! serde's derive compiles a visitor for each type and then again for each deserializer. Here only `stream`
//! knows the deserializer. It hands [`Token`]s to a [`Codec`], which is not generic and fills itself in.

use serde_json::{Number, Value};

mod contest;
mod fault;
mod held;
mod record;
mod stream;
mod union;
mod values;
mod view;

use fault::Fault;
use held::Held;
use view::View;

/// A type that generated code can hold.
pub trait Codec {
    /// Any value that is cheap to make, for `read` to fill in.
    fn blank() -> Self
    where
        Self: Sized;

    /// Makes a blank value into the one that `token` starts.
    fn read(&mut self, token: Token<'_>) -> Outcome;

    /// The same for an optional member, where `None` stands for absence and not for `null`.
    #[inline]
    fn read_present(&mut self, token: Token<'_>) -> Outcome {
        self.read(token)
    }

    /// The JSON to write.
    fn view(&self) -> View<'_>;
}

/// Whether a value was read.
pub type Outcome = Result<(), Fault>;

/// Takes one value.
type Reader<'a> = &'a mut dyn FnMut(Token<'_>) -> Outcome;

/// A scalar, or the start of an array or object. What a reader leaves of those is skipped.
#[allow(missing_docs)]
pub enum Token<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Str(&'a str),
    Array(&'a mut dyn Items),
    Object(&'a mut dyn Members),
}

/// A cursor on the items of an array.
pub trait Items {
    /// Hands the next item to `reader`. False at the end.
    fn next(&mut self, reader: Reader) -> Result<bool, Fault>;

    /// The whole array, if it is in memory.
    fn held(&self) -> Option<Held<'_>> {
        None
    }
}

/// A cursor on the members of an object.
pub trait Members {
    /// The name of the current member. `None` at the end.
    fn name(&self) -> Option<&str>;

    /// Hands the current member's value to `reader`, and moves on.
    fn value(&mut self, reader: Reader) -> Outcome;

    /// Moves on.
    fn skip(&mut self) -> Outcome;

    /// The whole object, if it is in memory.
    fn held(&self) -> Option<Held<'_>> {
        None
    }
}

/// A value that the source spells out.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Constant<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    Str(&'a str),
}

impl<'a> Constant<'a> {
    fn of(value: &'a Value) -> Option<Self> {
        match value {
            Value::Null => Some(Self::Null),
            Value::Bool(value) => Some(Self::Bool(*value)),
            Value::Number(number) => values::whole(number).map(Self::Integer),
            Value::String(text) => Some(Self::Str(text)),
            Value::Array(_) | Value::Object(_) => None,
        }
    }
}

/// All that the derive's expansion names.
pub mod private {
    pub use std::clone::Clone;
    pub use std::convert::{From, Into};
    pub use std::fmt;
    pub use std::option::Option::{self, None, Some};
    pub use std::result::Result;

    pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub use super::record::{Array, Object, from_default};
    pub use super::stream::deserialize;
    pub use super::union::{Enum, Union, Variant};
    pub use super::view::{View, serialize};
    pub use super::{Codec, Constant, Outcome, Token};
    pub use crate::bindings::Maybe;
}
