//! Replays a buffered value as tokens, for an enum that must see all of it to choose a variant.

use std::cell::RefCell;
use std::iter::Enumerate;
use std::slice;

use serde_json::{Value, map};

use super::error::ReadError;
use super::token::{Buffered, ChoiceCache, Codec, Items, Members, ReadResult, Reader, Token};

/// Buffers the value that starts with `token`, unless it already is, and calls `then` with it.
pub(super) fn buffer(token: Token, then: impl FnOnce(Buffered) -> ReadResult) -> ReadResult {
    let buffered = match &token {
        Token::Array(items) => items.buffered(),
        Token::Object(members) => members.buffered(),
        _ => None,
    };
    if let Some(buffered) = buffered {
        return then(buffered);
    }
    let mut value = Value::Null;
    value.read(token)?;
    then(Buffered::new(&value, &RefCell::default()))
}

impl<'a> Buffered<'a> {
    pub(super) fn new(value: &'a Value, cache: &'a RefCell<ChoiceCache>) -> Self {
        Self { value, used_tags: &[], cache }
    }

    pub(super) fn member(self, name: &str) -> Option<Self> {
        let value = self.value.get(name).filter(|_| !self.used_tags.contains(&name))?;
        Some(Self::new(value, self.cache))
    }

    /// How many values it has in all, itself included.
    pub(super) fn size(self) -> usize {
        size(self.value) - self.used_tags.len()
    }

    pub(super) fn replay(self, reader: Reader) -> ReadResult {
        match self.value {
            Value::Null => reader(Token::Null),
            Value::Bool(value) => reader(Token::Bool(*value)),
            Value::Number(number) => reader(Token::Number(number.clone())),
            Value::String(text) => reader(Token::Str(text)),
            Value::Array(items) => {
                reader(Token::Array(&mut BufferedItems { whole: self, rest: items.iter().enumerate() }))
            }
            Value::Object(members) => {
                let mut members = BufferedMembers { whole: self, current: None, rest: members.iter() };
                members.skip()?;
                reader(Token::Object(&mut members))
            }
        }
    }
}

pub(super) fn size(value: &Value) -> usize {
    1 + match value {
        Value::Array(items) => items.iter().map(size).sum(),
        Value::Object(members) => members.values().map(size).sum(),
        _ => 0,
    }
}

struct BufferedItems<'a> {
    whole: Buffered<'a>,
    rest: Enumerate<slice::Iter<'a, Value>>,
}

impl Items for BufferedItems<'_> {
    fn next(&mut self, reader: Reader) -> Result<bool, ReadError> {
        let Some((index, item)) = self.rest.next() else { return Ok(false) };
        Buffered::new(item, self.whole.cache).replay(reader).map_err(|error| error.inside(&index))?;
        Ok(true)
    }

    fn buffered(&self) -> Option<Buffered<'_>> {
        Some(self.whole)
    }
}

struct BufferedMembers<'a> {
    whole: Buffered<'a>,
    current: Option<(&'a String, &'a Value)>,
    rest: map::Iter<'a>,
}

impl Members for BufferedMembers<'_> {
    fn name(&self) -> Option<&str> {
        self.current.map(|(name, _)| name.as_str())
    }

    fn value(&mut self, reader: Reader) -> ReadResult {
        if let Some((name, value)) = self.current {
            Buffered::new(value, self.whole.cache).replay(reader).map_err(|error| error.inside(name))?;
        }
        self.skip()
    }

    fn skip(&mut self) -> ReadResult {
        self.current = self.rest.find(|(name, _)| !self.whole.used_tags.contains(&name.as_str()));
        Ok(())
    }

    fn buffered(&self) -> Option<Buffered<'_>> {
        Some(self.whole)
    }
}
