//! The result of a search.

use std::rc::Rc;

use serde_json::Value;

use super::{DEEPEST_VALUE, Witness};
use crate::contract::Pattern;

/// The number of parts in the largest example that is built.
pub const LARGEST_EXAMPLE: u64 = 200_000;

#[derive(Debug, Clone)]
pub enum SearchResult {
    Found(Rc<Witness>),
    Empty,
    /// Says why the search could not decide.
    Unknown(Rc<str>),
}

impl SearchResult {
    pub(super) fn scalar(value: impl Into<Value>) -> Self {
        Self::Found(Witness::of(value.into()))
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
        unknown.unwrap_or_else(|| match Witness::container(names, parts) {
            whole if whole.size > LARGEST_EXAMPLE || whole.depth > DEEPEST_VALUE => Self::too_large(),
            whole => Self::Found(whole),
        })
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

    pub fn witness(self) -> Option<Rc<Witness>> {
        if let Self::Found(witness) = self { Some(witness) } else { None }
    }

    pub fn value(&self) -> Option<&Value> {
        if let Self::Found(witness) = self { Some(witness.value()) } else { None }
    }
}
