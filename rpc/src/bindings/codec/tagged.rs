//! Reads an enum. A value that names its variant is handled here, and any other in `untagged`.

use std::cell::RefCell;

use serde_json::{Map, Value};

use super::buffered::buffer;
use super::token::{Buffered, Members, ReadResult, Token};
use super::union::{Enum, Union, Variant};
use super::untagged;
use super::values::{Entries, read_entries};
use super::view::Constant;

impl Union {
    /// Reads the value that starts with `token` into `target`.
    pub fn read(&'static self, token: Token, target: &mut dyn Enum) -> ReadResult {
        if let Token::Str(text) = token {
            if let Some(index) = self.position(Variant::Value(Constant::Str(text))) {
                target.select(index);
                return Ok(());
            }
        }
        match (token, self.tag) {
            (Token::Object(members), Some(tag))
                if members.name() == Some(tag) && !self.overlapping && members.buffered().is_none() =>
            {
                self.read_after_tag(tag, members, target)
            }
            (token, _) => buffer(token, |buffered| self.read_buffered(buffered, target)),
        }
    }

    /// The usual case: the tag comes first, so the rest streams into the payload.
    fn read_after_tag(
        &'static self,
        tag: &str,
        members: &mut dyn Members,
        target: &mut dyn Enum,
    ) -> ReadResult {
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
        self.read_buffered(Buffered::new(&Value::Object(whole), &RefCell::default()), target)
    }

    fn read_buffered(&'static self, buffered: Buffered, target: &mut dyn Enum) -> ReadResult {
        let index = match self.named_by(buffered) {
            Some(index) if !(self.overlapping && buffered.value.is_object()) => index,
            named => untagged::choose(self, named, buffered, target)?,
        };
        self.read_as(index, buffered, target)
    }

    /// The one variant that a value names: as a constant, by its tag, or by a member such as `{"custom": ..}`.
    fn named_by(&self, buffered: Buffered) -> Option<usize> {
        if let Some(value) = Constant::of(buffered.value) {
            return self.position(Variant::Value(value));
        }
        let tag = self.tag.and_then(|tag| buffered.member(tag)?.value.as_str());
        let mut named = self.variants.iter().enumerate().filter(|(_, variant)| match variant {
            Variant::Case(case) => tag == Some(case),
            Variant::Holding(cases) => tag.is_some_and(|tag| cases.contains(&tag)),
            Variant::Member(name) => buffered.member(name).is_some(),
            _ => false,
        });
        let (index, _) = named.next()?;
        named.next().is_none().then_some(index)
    }

    fn position(&self, wanted: Variant) -> Option<usize> {
        self.variants.iter().position(|variant| *variant == wanted)
    }
}
