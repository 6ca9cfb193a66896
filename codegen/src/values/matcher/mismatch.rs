//! Paths inside a value, and what can be wrong at one.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::contract::{Contract, Pattern, Shape, TypeName, pointer_step};

/// A path inside a value. Each step lives on the stack, so descending allocates nothing.
///
/// Paths hash alike if they differ only in indexes and in the keys of maps.
#[derive(Clone, Copy)]
pub enum ValuePath<'p> {
    /// The value itself.
    Root,
    /// A member that a shape names.
    Member(&'p ValuePath<'p>, &'p str),
    /// An entry of a map.
    Entry(&'p ValuePath<'p>, &'p str),
    /// An item of an array.
    Item(&'p ValuePath<'p>, usize),
}

/// The JSON pointer.
impl fmt::Display for ValuePath<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Ok(()),
            Self::Member(outer, name) | Self::Entry(outer, name) => {
                write!(f, "{outer}/{}", pointer_step(name))
            }
            Self::Item(outer, index) => write!(f, "{outer}/{index}"),
        }
    }
}

impl Hash for ValuePath<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Root => {}
            Self::Member(outer, name) => (outer, name).hash(state),
            Self::Entry(outer, _) | Self::Item(outer, _) => (outer, '*').hash(state),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Problem {
    /// It has the wrong type, or breaks a constraint.
    Wrong,
    Missing,
    /// The name of a member is not allowed.
    Name,
    /// An item is the same as an earlier one.
    Repeat,
    /// The tag of a union is absent, or no variant has it.
    Tag,
    /// It has the type of some variants of a union, and fits none.
    NoVariant,
    /// It fits more than one variant of a `oneOf`.
    Ambiguous,
    /// Whether it fits depends on a constraint that cannot be checked.
    Unchecked,
}

/// A constraint that cannot be checked.
#[derive(Clone, Copy)]
pub(super) enum Doubt<'a> {
    Keyword(&'a str),
    Pattern(&'a Pattern),
}

impl fmt::Display for Doubt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keyword(keyword) => write!(f, "`{keyword}`"),
            Self::Pattern(pattern) if pattern.is_understood() => {
                write!(f, "the pattern `{}` within its limit of steps", pattern.source())
            }
            Self::Pattern(pattern) => write!(f, "the pattern `{}`", pattern.source()),
        }
    }
}

/// One location at which a value does not match a shape.
#[derive(Debug, Clone, PartialEq)]
pub struct Mismatch<'a> {
    /// The shape that was expected there. For a bad tag, it is the union.
    pub expected: &'a Shape,
    /// The innermost named type that asks for it.
    pub within: Option<&'a TypeName>,
    pub(crate) problem: Problem,
    /// Equal for mismatches that differ only in values, indexes and the keys of maps.
    pub(crate) group_key: u64,
    pub(super) pointer: String,
    /// The value in brief, or the constraint that was not checked.
    pub(super) found: String,
}

impl Mismatch<'_> {
    pub fn pointer(&self) -> String {
        self.pointer.clone()
    }

    /// What should be there, such as `a string or null`.
    pub fn wanted(&self, contract: &Contract) -> String {
        match (self.problem, contract.resolve(self.expected)) {
            (Problem::Tag, Shape::Union(union)) => union.tag_summary(),
            (Problem::Missing, Shape::Any) => "a value".to_owned(),
            _ => contract.summary(self.expected),
        }
    }

    /// Such as `expected a string or null, found 7`.
    pub fn describe(&self, contract: &Contract) -> String {
        self.describe_as(contract, &self.found)
    }

    /// The same, with other words for the value that was found.
    pub fn describe_as(&self, contract: &Contract, found: &str) -> String {
        let expected = self.wanted(contract);
        match self.problem {
            Problem::Wrong | Problem::Missing | Problem::Tag => format!("expected {expected}, found {found}"),
            Problem::Name => format!("expected a name that is {expected}, found {found}"),
            Problem::Repeat => format!("expected {expected}, found {found} again"),
            Problem::NoVariant => format!("expected {expected}, found {found} that fits no variant"),
            Problem::Unchecked => format!("wiredrift cannot check {found}"),
            Problem::Ambiguous => {
                format!("expected exactly one variant to fit, found {found}, which fits more")
            }
        }
    }
}
