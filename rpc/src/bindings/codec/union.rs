//! Enums: finding the variant that a value names.

use std::cell::RefCell;

use serde_json::{Map, Value};

use super::held::{Held, hold};
use super::values::{Entries, read_entries};
use super::{Codec, Constant, Fault, Members, Outcome, Token, View, contest};

/// How a variant looks on the wire.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant<'a> {
    /// Exactly this value.
    Value(Constant<'a>),
    /// An object with this tag, which the payload does not see.
    Case(&'a str),
    /// An object with one of these tags, which the payload holds whole.
    Holding(&'a [&'a str]),
    /// An object of this one member.
    Member(&'a str),
    /// What the payload takes.
    Untagged,
    /// What fits no variant, and the source does not allow.
    Unknown,
    /// What fits no variant, and the source does allow.
    Other,
}

/// A generated enum.
pub trait Enum: Codec {
    /// Becomes the variant at `index`, and gives its blank payload.
    fn select(&mut self, index: usize) -> Option<&mut dyn Codec>;
}

/// How an enum looks on the wire.
pub struct Union {
    /// The member that names the variant.
    pub tag: Option<&'static str>,
    /// Whether a value that names a variant can also be valid as an untagged one.
    pub overlapping: bool,
    /// The variants, in order. One that keeps unknown values stands last.
    pub variants: &'static [Variant<'static>],
}

impl Union {
    /// Makes `target` the variant that `token` starts.
    pub fn read(&'static self, token: Token, target: &mut dyn Enum) -> Outcome {
        if let Token::Str(text) = token
            && let Some(index) = self.position(Variant::Value(Constant::Str(text)))
        {
            target.select(index);
            return Ok(());
        }
        match (token, self.tag) {
            (Token::Object(members), Some(tag))
                if members.name() == Some(tag) && !self.overlapping && members.held().is_none() =>
            {
                self.read_after_tag(tag, members, target)
            }
            (token, _) => hold(token, |held| self.read_held(held, target)),
        }
    }

    /// The view of the variant at `index`.
    pub fn view<'a>(&self, index: usize, payload: Option<&'a dyn Codec>) -> View<'a> {
        let payload = payload.map_or(View::Absent, Codec::view);
        match self.variants[index] {
            Variant::Value(value) => View::Exact(value),
            Variant::Case(case) => {
                let tag = self.tag.unwrap_or_default();
                let mut members = payload.into_members();
                members.retain(|(name, _)| *name != tag);
                members.insert(0, (tag, View::Exact(Constant::Str(case))));
                View::Object(members)
            }
            Variant::Member(name) => View::Object(vec![(name, payload)]),
            Variant::Unknown => View::Unknown(Box::new(payload)),
            Variant::Holding(_) | Variant::Untagged | Variant::Other => payload.present(),
        }
    }

    /// The usual case: the tag comes first, so the rest streams into the payload.
    fn read_after_tag(&'static self, tag: &str, members: &mut dyn Members, target: &mut dyn Enum) -> Outcome {
        let (mut found, mut whole) = (None, Map::new());
        members.value(&mut |token| {
            if let Token::Str(text) = token {
                found = self.position(Variant::Case(text));
            }
            if found.is_some() { Ok(()) } else { whole.read_entry(tag.to_owned(), token) }
        })?;
        if let Some(index) = found {
            return target.select(index).map_or(Ok(()), |payload| payload.read(Token::Object(members)));
        }
        read_entries(members, |name, token| whole.read_entry(name, token))?;
        self.read_held(Held::new(&Value::Object(whole), &RefCell::default()), target)
    }

    fn read_held(&'static self, held: Held, target: &mut dyn Enum) -> Outcome {
        let index = match self.named_by(held) {
            Some(index) if !(self.overlapping && held.value.is_object()) => index,
            named => contest::winner(self, named, held, target)?,
        };
        self.read_as(index, held, target)
    }

    /// The variant that a value is, has as its tag, or has as its one known member.
    fn named_by(&self, held: Held) -> Option<usize> {
        if let Some(value) = Constant::of(held.value) {
            return self.position(Variant::Value(value));
        }
        let tag = self.tag.and_then(|tag| held.member(tag)?.value.as_str());
        let mut named = self.variants.iter().enumerate().filter(|(_, variant)| match variant {
            Variant::Case(case) => tag == Some(case),
            Variant::Holding(cases) => tag.is_some_and(|tag| cases.contains(&tag)),
            Variant::Member(name) => held.member(name).is_some(),
            _ => false,
        });
        let (index, _) = named.next()?;
        named.next().is_none().then_some(index)
    }

    pub(super) fn read_as(&self, index: usize, held: Held, target: &mut dyn Enum) -> Result<(), Fault> {
        let Some(payload) = target.select(index) else { return Ok(()) };
        let reader = &mut |token: Token| payload.read(token);
        match (self.variants[index], self.tag) {
            (Variant::Case(_), Some(tag)) => {
                Held { taken: &[held.taken, &[tag]].concat(), ..held }.feed(reader)
            }
            (Variant::Member(name), _) => {
                let value = Held::new(&held.value[name], held.verdicts);
                value.feed(reader).map_err(|fault| fault.inside(&name))
            }
            _ => held.feed(reader),
        }
    }

    fn position(&self, wanted: Variant) -> Option<usize> {
        self.variants.iter().position(|variant| *variant == wanted)
    }
}
