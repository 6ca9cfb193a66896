//! Enums, and how their variants look on the wire.

use super::buffered::Buffered;
use super::error::{Cause, ReadError};
use super::token::{Codec, ReadResult, Token};
use super::view::{Constant, View};

/// How a variant looks on the wire.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant<'a> {
    /// Exactly this value.
    Value(Constant<'a>),
    /// An object with this tag, which the payload does not see.
    Case(&'a str),
    /// An object with one of these tags, which the payload reads too.
    Holding(&'a [&'a str]),
    /// An object of this one member.
    Member(&'a str),
    /// Any value that the payload accepts.
    Untagged,
    /// A value that fits no variant, where the schema allows no others.
    Unknown,
    /// A value that fits no variant, where the schema does allow others.
    Other,
}

/// A generated enum.
pub trait Enum: Codec {
    /// Switches to the variant at `index`, and returns its blank payload.
    fn select(&mut self, index: usize) -> Option<&mut dyn Codec>;
}

/// How an enum looks on the wire.
pub struct Union {
    /// The member that names the variant.
    pub tag: Option<&'static str>,
    /// Whether a value that names a variant can also be valid as an untagged one.
    pub overlapping: bool,
    /// The variants, in order. `Unknown` or `Other` comes last.
    pub variants: &'static [Variant<'static>],
}

impl Union {
    /// The view of the variant at `index`. One with no payload has `()`.
    pub fn view<'a>(&self, index: usize, payload: &'a dyn Codec) -> View<'a> {
        match self.variants[index] {
            Variant::Value(value) => View::Exact(value),
            Variant::Case(case) => View::Tagged { tag: self.tag.unwrap_or_default(), case, payload },
            Variant::Member(name) => View::Member(name, payload),
            Variant::Unknown => View::Unknown(payload),
            Variant::Holding(_) | Variant::Untagged | Variant::Other => payload.view().present(),
        }
    }

    pub(super) fn read_as(&self, index: usize, buffered: Buffered, target: &mut dyn Enum) -> ReadResult {
        if !matches!(self.variants[index], Variant::Untagged | Variant::Holding(_)) {
            buffered.tape.is_inexact.set(true);
        }
        let Some(payload) = target.select(index) else { return Ok(()) };
        let reader = &mut |token: Token| payload.read(token);
        match (self.variants[index], self.tag) {
            (Variant::Case(_), Some(tag)) => {
                Buffered { used_tags: &[buffered.used_tags, &[tag]].concat(), ..buffered }.replay(reader)
            }
            (Variant::Member(name), _) => {
                let value = buffered.member(name).ok_or_else(|| ReadError::new(Cause::Missing(name)))?;
                value.replay(reader).map_err(|error| error.inside(&name))
            }
            _ => buffered.replay(reader),
        }
    }
}
