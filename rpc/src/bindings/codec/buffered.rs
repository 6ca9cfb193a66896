//! Replays a buffered value as tokens, for an enum that must see all of it to choose a variant.

use super::error::ReadError;
use super::tape::{Node, Part, Tape};
use super::token::{Items, Members, ReadResult, Reader, Token};
use super::view::{Constant, whole};

/// A value that was read into memory, or a part of one.
#[derive(Clone, Copy)]
pub struct Buffered<'a> {
    pub(super) tape: &'a Tape,
    pub(super) position: usize,
    /// Members that enclosing enums have consumed as their tags.
    pub(super) used_tags: &'a [&'static str],
}

impl<'a> Buffered<'a> {
    pub(super) fn new(tape: &'a Tape, position: usize) -> Self {
        Self { tape, position, used_tags: &[] }
    }

    fn node(self) -> &'a Node {
        &self.tape.nodes[self.position]
    }

    pub(super) fn is_object(self) -> bool {
        matches!(self.node().part, Part::Object)
    }

    pub(super) fn is_array(self) -> bool {
        matches!(self.node().part, Part::Array)
    }

    pub(super) fn constant(self) -> Option<Constant<'a>> {
        match &self.node().part {
            Part::Null => Some(Constant::Null),
            Part::Bool(value) => Some(Constant::Bool(*value)),
            Part::Number(number) => whole(number).map(Constant::Integer),
            Part::Str(text) => Some(Constant::Str(self.tape.text(text))),
            Part::Array | Part::Object => None,
        }
    }

    pub(super) fn as_str(self) -> Option<&'a str> {
        if let Some(Constant::Str(text)) = self.constant() { Some(text) } else { None }
    }

    pub(super) fn member(self, name: &str) -> Option<Self> {
        if !self.is_object() || self.used_tags.contains(&name) {
            return None;
        }
        let mut members = Children::of(Self::new(self.tape, self.position));
        std::iter::from_fn(|| members.take()).find(|member| {
            let own = &member.node().name;
            own.len() == name.len() && self.tape.text(own) == name
        })
    }

    /// How many values it has in all, itself included.
    pub(super) fn size(self) -> usize {
        self.node().size - self.used_tags.len()
    }

    pub(super) fn replay(self, reader: Reader) -> ReadResult {
        match &self.node().part {
            Part::Null => reader(Token::Null),
            Part::Bool(value) => reader(Token::Bool(*value)),
            Part::Number(number) => reader(Token::Number(number.clone())),
            Part::Str(text) => reader(Token::Str(self.tape.text(text))),
            Part::Array => reader(Token::Array(&mut Children::of(self))),
            Part::Object => reader(Token::Object(&mut Children::of(self))),
        }
    }
}

/// A cursor on the items or members of a buffered value.
struct Children<'a> {
    whole: Buffered<'a>,
    position: usize,
    end: usize,
    taken: usize,
}

impl<'a> Children<'a> {
    fn of(whole: Buffered<'a>) -> Self {
        let (position, end) = (whole.position + 1, whole.position + whole.node().size);
        let mut children = Self { whole, position, end, taken: 0 };
        children.pass_used_tags();
        children
    }

    fn current(&self) -> Option<Buffered<'a>> {
        (self.position < self.end).then(|| Buffered::new(self.whole.tape, self.position))
    }

    #[inline]
    fn take(&mut self) -> Option<Buffered<'a>> {
        let current = self.current()?;
        self.position += current.node().size;
        self.taken += 1;
        if !self.whole.used_tags.is_empty() {
            self.pass_used_tags();
        }
        Some(current)
    }

    fn pass_used_tags(&mut self) {
        while self.whole.used_tags.iter().any(|tag| self.name() == Some(tag)) {
            self.position += self.whole.tape.nodes[self.position].size;
        }
    }
}

impl Items for Children<'_> {
    fn next(&mut self, reader: Reader) -> Result<bool, ReadError> {
        let Some(item) = self.take() else { return Ok(false) };
        item.replay(reader).map_err(|error| error.inside(&(self.taken - 1)))?;
        Ok(true)
    }

    fn buffered(&self) -> Option<Buffered<'_>> {
        Some(self.whole)
    }
}

impl Members for Children<'_> {
    fn name(&self) -> Option<&str> {
        self.current().map(|member| member.tape.text(&member.node().name))
    }

    fn value(&mut self, reader: Reader) -> ReadResult {
        let Some(member) = self.take() else { return Ok(()) };
        member.replay(reader).map_err(|error| error.inside(&member.tape.text(&member.node().name)))
    }

    fn skip(&mut self) -> ReadResult {
        self.whole.tape.is_inexact.set(true);
        self.take();
        Ok(())
    }

    fn buffered(&self) -> Option<Buffered<'_>> {
        Some(self.whole)
    }
}
