//! The `Codec` trait, and the tokens that it reads.

use serde_json::Number;

use super::buffered::Buffered;
use super::error::{Cause, ReadError};
use super::view::{Constant, View, whole};

/// An error quotes a string only if it has at most this many bytes.
const MAX_QUOTED: usize = 40;

/// A generated type, or the type of a field of one.
pub trait Codec {
    /// A cheap placeholder value, for `read` to fill in.
    fn blank() -> Self
    where
        Self: Sized;

    /// Fills in a blank value from the JSON that starts with `token`.
    fn read(&mut self, token: Token<'_>) -> ReadResult;

    /// `read` for an optional member, where `None` means absent and not `null`.
    #[inline]
    fn read_present(&mut self, token: Token<'_>) -> ReadResult {
        self.read(token)
    }

    /// The JSON to write.
    fn view(&self) -> View<'_>;

    /// The one JSON type that it reads, unless it reads several, or something besides the type tells it from the other
    /// variants of an enum.
    #[inline]
    fn json_type(&self) -> Option<JsonType> {
        None
    }
}

/// The kind of a token.
#[derive(Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum JsonType {
    Null,
    Bool,
    Number,
    Str,
    Array,
    Object,
}

/// Whether a value was read.
pub type ReadResult = Result<(), ReadError>;

/// A callback that reads one value.
pub type Reader<'a> = &'a mut dyn FnMut(Token<'_>) -> ReadResult;

/// A scalar, or the start of an array or object. Items and members that are left unread are skipped.
#[allow(missing_docs)]
pub enum Token<'a> {
    Null,
    Bool(bool),
    Number(Number),
    Str(&'a str),
    Array(&'a mut dyn Items),
    Object(&'a mut dyn Members),
}

impl Token<'_> {
    pub(super) fn json_type(&self) -> JsonType {
        match self {
            Self::Null => JsonType::Null,
            Self::Bool(_) => JsonType::Bool,
            Self::Number(_) => JsonType::Number,
            Self::Str(_) => JsonType::Str,
            Self::Array(_) => JsonType::Array,
            Self::Object(_) => JsonType::Object,
        }
    }

    pub(super) fn constant(&self) -> Option<Constant<'_>> {
        match self {
            Self::Null => Some(Constant::Null),
            Self::Bool(value) => Some(Constant::Bool(*value)),
            Self::Number(number) => whole(number).map(Constant::Integer),
            Self::Str(text) => Some(Constant::Str(text)),
            Self::Array(_) | Self::Object(_) => None,
        }
    }

    /// The error for finding this token in place of `expected`.
    #[cold]
    pub(super) fn mismatch(&self, expected: impl Into<String>) -> ReadError {
        let found = match self {
            Self::Null => "null".to_owned(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => number.to_string(),
            Self::Str(text) if text.len() <= MAX_QUOTED => format!("{text:?}"),
            Self::Str(_) => "a string".to_owned(),
            Self::Array(_) => "an array".to_owned(),
            Self::Object(_) => "an object".to_owned(),
        };
        ReadError::new(Cause::Mismatch { expected: expected.into(), found })
    }
}

/// A cursor on the items of an array.
pub trait Items {
    /// Hands the next item to `reader`. False at the end.
    fn next(&mut self, reader: Reader) -> Result<bool, ReadError>;

    /// The whole array, if it is buffered.
    fn buffered(&self) -> Option<Buffered<'_>> {
        None
    }
}

/// A cursor on the members of an object.
pub trait Members {
    /// The name of the current member. `None` at the end.
    fn name(&self) -> Option<&str>;

    /// Hands the current member's value to `reader`, and moves on.
    fn value(&mut self, reader: Reader) -> ReadResult;

    /// Moves on.
    fn skip(&mut self) -> ReadResult;

    /// The whole object, if it is buffered.
    fn buffered(&self) -> Option<Buffered<'_>> {
        None
    }
}
