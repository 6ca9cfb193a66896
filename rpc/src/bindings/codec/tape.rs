//! A value in memory as a flat list, which takes two allocations where a tree would take one for each part.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Number;

use super::error::ReadError;
use super::token::{Members, ReadResult, Token};

/// Enough for most values of a union, and small enough for an allocator's quickest path.
const USUAL_NODES: usize = 16;
const USUAL_TEXT: usize = 256;

pub struct Tape {
    /// Each value, followed by its items or members.
    pub(super) nodes: Vec<Node>,
    /// All names and strings.
    text: String,
    /// Set when a reader drops a part, or keeps one that it does not know.
    pub(super) is_inexact: Cell<bool>,
    pub(super) cache: RefCell<ChoiceCache>,
}

pub(super) struct Node {
    /// Its name, if it is a member.
    pub name: Range<usize>,
    pub part: Part,
    /// How many nodes it takes, itself included.
    pub size: usize,
}

pub(super) enum Part {
    Null,
    Bool(bool),
    Number(Number),
    Str(Range<usize>),
    Array,
    Object,
}

/// The variants chosen within one buffered value. Without it, nested unions would take exponential time.
#[derive(Default)]
pub(super) struct ChoiceCache {
    /// Keyed by the part's position, the number of its used tags, and the union's address.
    pub choices: BTreeMap<(usize, usize, *const ()), Result<usize, ReadError>>,
    /// Parts that were kept as raw JSON, though they may be valid, because every variant would drop data.
    pub kept_whole: BTreeSet<usize>,
}

impl Tape {
    /// The value that starts with `token`.
    pub(super) fn of(token: Token) -> Result<Self, ReadError> {
        let mut tape = Self::new();
        tape.push(0..0, token)?;
        Ok(tape)
    }

    /// The start of an object whose first member is `name`. [`Self::end_object`] must follow.
    pub(super) fn start_object(name: &str, value: Token) -> Result<Self, ReadError> {
        let mut tape = Self::new();
        tape.nodes.push(Node { name: 0..0, part: Part::Object, size: 1 });
        let name = tape.keep(name);
        tape.push(name, value)?;
        Ok(tape)
    }

    pub(super) fn end_object(&mut self, rest: &mut dyn Members) -> ReadResult {
        self.push_members(0, rest)
    }

    pub(super) fn text(&self, range: &Range<usize>) -> &str {
        &self.text[range.clone()]
    }

    fn new() -> Self {
        let (nodes, text) = (Vec::with_capacity(USUAL_NODES), String::with_capacity(USUAL_TEXT));
        Self { nodes, text, is_inexact: Cell::new(false), cache: RefCell::default() }
    }

    fn keep(&mut self, text: &str) -> Range<usize> {
        self.text.push_str(text);
        self.text.len() - text.len()..self.text.len()
    }

    fn push(&mut self, name: Range<usize>, token: Token) -> ReadResult {
        let part = match &token {
            Token::Null => Part::Null,
            Token::Bool(value) => Part::Bool(*value),
            Token::Number(number) => Part::Number(number.clone()),
            Token::Str(text) => Part::Str(self.keep(text)),
            Token::Array(_) => Part::Array,
            Token::Object(_) => Part::Object,
        };
        let position = self.nodes.len();
        self.nodes.push(Node { name, part, size: 1 });
        match token {
            Token::Array(items) => {
                while items.next(&mut |item| self.push(0..0, item))? {}
                self.nodes[position].size = self.nodes.len() - position;
                Ok(())
            }
            Token::Object(members) => self.push_members(position, members),
            _ => Ok(()),
        }
    }

    fn push_members(&mut self, object: usize, members: &mut dyn Members) -> ReadResult {
        while let Some(name) = members.name() {
            let name = self.keep(name);
            members.value(&mut |value| self.push(name.clone(), value))?;
        }
        self.nodes[object].size = self.nodes.len() - object;
        Ok(())
    }
}
