//! The `Codec` trait, and the tokens that it reads.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Number, Value};

use super::error::{Cause, ReadError};
use super::view::View;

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

/// A value that was read into memory, or a part of one.
#[derive(Clone, Copy)]
pub struct Buffered<'a> {
    pub(super) value: &'a Value,
    /// Members that enclosing enums have consumed as their tags.
    pub(super) used_tags: &'a [&'static str],
    /// Shared by all parts of the value.
    pub(super) cache: &'a RefCell<ChoiceCache>,
}

/// The variants chosen within one buffered value. Without it, nested unions would take exponential time.
#[derive(Default)]
pub(super) struct ChoiceCache {
    /// Keyed by the part's address, the number of its used tags, and the union's address.
    pub choices: BTreeMap<(*const Value, usize, *const ()), Result<usize, ReadError>>,
    /// Parts that were kept as raw JSON, though they may be valid, because every variant would drop data.
    pub kept_whole: BTreeSet<*const Value>,
}
