//! Tokens from a value in memory, for a union that has to see all of it before it can choose.

use std::cell::RefCell;
use std::iter::Enumerate;
use std::slice;

use serde_json::{Value, map};

use super::contest::Verdicts;
use super::{Codec, Fault, Items, Members, Outcome, Reader, Token};

/// A value in memory, or a part of one.
#[derive(Clone, Copy)]
pub struct Held<'a> {
    pub(super) value: &'a Value,
    /// Members that the enums around it have taken as their tags.
    pub(super) taken: &'a [&'static str],
    /// Shared by all parts of the value.
    pub(super) verdicts: &'a RefCell<Verdicts>,
}

/// Calls `then` with the whole of the value that `token` starts.
pub(super) fn hold(token: Token, then: impl FnOnce(Held) -> Outcome) -> Outcome {
    let held = match &token {
        Token::Array(items) => items.held(),
        Token::Object(members) => members.held(),
        _ => None,
    };
    if let Some(held) = held {
        return then(held);
    }
    let mut value = Value::Null;
    value.read(token)?;
    then(Held::new(&value, &RefCell::default()))
}

impl<'a> Held<'a> {
    pub(super) fn new(value: &'a Value, verdicts: &'a RefCell<Verdicts>) -> Self {
        Self { value, taken: &[], verdicts }
    }

    pub(super) fn member(self, name: &str) -> Option<Self> {
        let value = self.value.get(name).filter(|_| !self.taken.contains(&name))?;
        Some(Self::new(value, self.verdicts))
    }

    /// How many values it has in all, itself included.
    pub(super) fn size(self) -> usize {
        size(self.value) - self.taken.len()
    }

    pub(super) fn feed(self, reader: Reader) -> Outcome {
        match self.value {
            Value::Null => reader(Token::Null),
            Value::Bool(value) => reader(Token::Bool(*value)),
            Value::Number(number) => reader(Token::Number(number.clone())),
            Value::String(text) => reader(Token::Str(text)),
            Value::Array(items) => {
                reader(Token::Array(&mut HeldItems { whole: self, rest: items.iter().enumerate() }))
            }
            Value::Object(members) => {
                let mut members = HeldMembers { whole: self, current: None, rest: members.iter() };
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

struct HeldItems<'a> {
    whole: Held<'a>,
    rest: Enumerate<slice::Iter<'a, Value>>,
}

impl Items for HeldItems<'_> {
    fn next(&mut self, reader: Reader) -> Result<bool, Fault> {
        let Some((index, item)) = self.rest.next() else { return Ok(false) };
        Held::new(item, self.whole.verdicts).feed(reader).map_err(|fault| fault.inside(&index))?;
        Ok(true)
    }

    fn held(&self) -> Option<Held<'_>> {
        Some(self.whole)
    }
}

struct HeldMembers<'a> {
    whole: Held<'a>,
    current: Option<(&'a String, &'a Value)>,
    rest: map::Iter<'a>,
}

impl Members for HeldMembers<'_> {
    fn name(&self) -> Option<&str> {
        self.current.map(|(name, _)| name.as_str())
    }

    fn value(&mut self, reader: Reader) -> Outcome {
        if let Some((name, value)) = self.current {
            Held::new(value, self.whole.verdicts).feed(reader).map_err(|fault| fault.inside(name))?;
        }
        self.skip()
    }

    fn skip(&mut self) -> Outcome {
        self.current = self.rest.find(|(name, _)| !self.whole.taken.contains(&name.as_str()));
        Ok(())
    }

    fn held(&self) -> Option<Held<'_>> {
        Some(self.whole)
    }
}
