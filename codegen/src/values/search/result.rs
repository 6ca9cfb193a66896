//! The result of a search.

use std::cell::OnceCell;
use std::rc::Rc;

use serde_json::Value;

use super::DEEPEST_VALUE;
use crate::contract::Pattern;

/// The number of parts in the largest example that is built.
pub const LARGEST_EXAMPLE: u64 = 200_000;

/// A value that shares its parts with other examples. Few are ever shown, so it is spelled out only on demand.
#[derive(Debug)]
pub struct Example {
    value: OnceCell<Value>,
    /// The names of the parts, for an object.
    names: Option<Vec<String>>,
    parts: Vec<Rc<Example>>,
    pub(super) size: u64,
    depth: usize,
}

impl Example {
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| self.spelled_out())
    }

    fn spelled_out(&self) -> Value {
        let parts = self.parts.iter().map(|part| part.spelled_out());
        match (self.value.get(), &self.names) {
            (Some(value), _) => value.clone(),
            (None, Some(names)) => names.iter().zip(parts).collect(),
            (None, None) => parts.collect(),
        }
    }
}

#[derive(Debug, Clone)]
pub enum SearchResult {
    Found(Rc<Example>),
    Empty,
    /// Says why the search could not decide.
    Unknown(Rc<str>),
}

impl SearchResult {
    pub(super) fn scalar(value: impl Into<Value>) -> Self {
        let value = value.into();
        let size = 1 + value.as_str().map_or(0, |text| text.len() as u64 / 128);
        Self::Found(Rc::new(Example { value: value.into(), names: None, parts: Vec::new(), size, depth: 0 }))
    }

    /// The array of these parts or, with `names`, the object, if each part has a value.
    pub(super) fn joined(names: Option<Vec<String>>, outcomes: Vec<Self>) -> Self {
        let (mut parts, mut unknown) = (Vec::with_capacity(outcomes.len()), None);
        for outcome in outcomes {
            match outcome {
                Self::Found(example) => parts.push(example),
                Self::Empty => return Self::Empty,
                Self::Unknown(_) => unknown = unknown.or(Some(outcome)),
            }
        }
        let size = 1 + parts.iter().map(|part| part.size).sum::<u64>();
        let depth = 1 + parts.iter().map(|part| part.depth).max().unwrap_or(0);
        match unknown {
            Some(unknown) => unknown,
            None if size > LARGEST_EXAMPLE || depth > DEEPEST_VALUE => Self::too_large(),
            None => Self::Found(Rc::new(Example { value: OnceCell::new(), names, parts, size, depth })),
        }
    }

    pub(super) fn undecided(pattern: &Pattern) -> Self {
        Self::Unknown(format!("it depends on the `pattern` {}", pattern.source()).into())
    }

    pub(super) fn too_large() -> Self {
        Self::Unknown("an example would be too large to show".into())
    }

    /// The better of two ways to meet the same demands.
    pub(super) fn or(self, other: Self) -> Self {
        match (&self, &other) {
            (Self::Found(a), Self::Found(b)) if b.size < a.size => other,
            (Self::Found(_), _) | (_, Self::Empty) | (Self::Unknown(_), Self::Unknown(_)) => self,
            _ => other,
        }
    }

    /// Turns `Found` into `Unknown` if there is a `reason`: a constraint that the search had to skip.
    pub(super) fn unknown_if(self, unknown_reason: Option<Rc<str>>) -> Self {
        match (self, unknown_reason) {
            (Self::Found(_), Some(unknown_reason)) => Self::Unknown(unknown_reason),
            (outcome, _) => outcome,
        }
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Empty)
    }

    pub fn is_found(&self) -> bool {
        matches!(self, Self::Found(_))
    }

    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Found(example) => Some(example.value()),
            _ => None,
        }
    }
}
