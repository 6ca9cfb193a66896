//! Reads an enum. A value that names its variant is handled here, and any other in `untagged`.

use super::buffered::Buffered;
use super::tape::Tape;
use super::token::{JsonType, Members, ReadResult, Token};
use super::union::{Enum, Union, Variant};
use super::untagged;
use super::view::Constant;

impl Union {
    /// Reads the value that starts with `token` into `target`.
    pub fn read(&'static self, token: Token, target: &mut dyn Enum) -> ReadResult {
        if let Some(index) = token.constant().and_then(|value| self.with_value(value)) {
            target.select(index);
            return Ok(());
        }
        // The error for a number that its variant refuses names all variants, so it cannot be read at once.
        let only = self.only_variant_for(token.json_type(), target);
        if let Some(payload) = only.and_then(|index| target.select(index)) {
            match &token {
                Token::Number(number) if payload.read(Token::Number(number.clone())).is_ok() => return Ok(()),
                Token::Number(_) => {}
                _ => return payload.read(token),
            }
        }
        let buffered = match &token {
            Token::Array(items) => items.buffered(),
            Token::Object(members) => members.buffered(),
            _ => None,
        };
        if let Some(buffered) = buffered {
            return self.read_buffered(buffered, true, target);
        }
        match (token, self.tag) {
            (Token::Object(members), Some(tag)) if members.name() == Some(tag) && !self.overlapping => {
                self.read_after_tag(tag, members, target)
            }
            (token, _) => self.read_buffered(Buffered::new(&Tape::of(token)?, 0), false, target),
        }
    }

    /// The variant for a JSON type, if the type alone decides. The value then streams into its payload.
    fn only_variant_for(&self, json_type: JsonType, target: &mut dyn Enum) -> Option<usize> {
        let mut only = None;
        for (index, variant) in self.variants.iter().enumerate() {
            match variant {
                Variant::Untagged if target.select(index)?.json_type()? != json_type => {}
                Variant::Untagged if only.is_none() => only = Some(index),
                Variant::Value(_) | Variant::Unknown | Variant::Other => {}
                _ => return None,
            }
        }
        only.filter(|_| self.tag.is_none())
    }

    /// The usual case: the tag comes first, so the rest streams into the payload.
    fn read_after_tag(
        &'static self,
        tag: &str,
        members: &mut dyn Members,
        target: &mut dyn Enum,
    ) -> ReadResult {
        let (mut found, mut whole) = (None, None);
        members.value(&mut |token| {
            if let Token::Str(text) = token {
                found = self
                    .variants
                    .iter()
                    .position(|variant| matches!(variant, Variant::Case(case) if *case == text));
            }
            if found.is_none() {
                whole = Some(Tape::start_object(tag, token)?);
            }
            Ok(())
        })?;
        let Some(whole) = &mut whole else {
            let payload = found.and_then(|index| target.select(index));
            return payload.map_or(Ok(()), |payload| payload.read(Token::Object(members)));
        };
        whole.end_object(members)?;
        self.read_buffered(Buffered::new(whole, 0), false, target)
    }

    /// `is_nested` says that an enclosing enum has buffered the value, and may read it again.
    fn read_buffered(
        &'static self,
        buffered: Buffered,
        is_nested: bool,
        target: &mut dyn Enum,
    ) -> ReadResult {
        match self.named_by(buffered) {
            Some(index) if !(self.overlapping && buffered.is_object()) => {
                self.read_as(index, buffered, target)
            }
            named => untagged::read(self, named, buffered, is_nested, target),
        }
    }

    /// The one variant that a value names: as a constant, by its tag, or by a member such as `{"custom": ..}`.
    fn named_by(&self, buffered: Buffered) -> Option<usize> {
        if let Some(value) = buffered.constant() {
            return self.with_value(value);
        }
        let tag = self.tag.and_then(|tag| buffered.member(tag)?.as_str());
        let mut named = self.variants.iter().enumerate().filter(|(_, variant)| match variant {
            Variant::Case(case) => tag == Some(case),
            Variant::Holding(cases) => tag.is_some_and(|tag| cases.contains(&tag)),
            Variant::Member(name) => buffered.member(name).is_some(),
            _ => false,
        });
        let (index, _) = named.next()?;
        named.next().is_none().then_some(index)
    }

    fn with_value(&self, value: Constant) -> Option<usize> {
        self.variants.iter().position(|variant| matches!(variant, Variant::Value(known) if *known == value))
    }
}
