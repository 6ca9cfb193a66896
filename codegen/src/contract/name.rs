//! The names of types.

use std::fmt;

use super::Channel;

/// A type's name and namespace, as the source spells them. They can contain any text, so each emitter makes its own
/// identifiers and file names from them.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeName {
    /// Such as `v2`; `None` is the root.
    pub namespace: Option<String>,
    pub name: String,
}

impl TypeName {
    pub fn root(name: impl Into<String>) -> Self {
        Self { namespace: None, name: name.into() }
    }

    /// The channel whose union of frames has this name.
    pub fn channel(&self) -> Option<Channel> {
        Channel::ALL
            .into_iter()
            .find(|channel| self.namespace.is_none() && self.name == <&str>::from(channel))
    }

    /// This name, with a number after it if `is_taken` says that it needs one.
    pub(crate) fn made_unique(self, is_taken: impl Fn(&Self) -> bool) -> Self {
        if !is_taken(&self) {
            return self;
        }
        let numbered = |number| Self { name: format!("{}{number}", self.name), ..self.clone() };
        numbered(free_number(|number| is_taken(&numbered(number))))
    }
}

/// A free number from 2 up whose predecessor is taken. Uses exponential and then binary search, since thousands of
/// types can ask for the same name.
pub fn free_number(is_taken: impl Fn(u64) -> bool) -> u64 {
    let (mut taken, mut free) = (1, 2);
    while is_taken(free) {
        (taken, free) = (free, 2 * free);
    }
    while free - taken > 1 {
        let middle = taken.midpoint(free);
        *(if is_taken(middle) { &mut taken } else { &mut free }) = middle;
    }
    free
}

/// `v2/Thread`, or `Thread` in the root.
impl fmt::Display for TypeName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(f, "{namespace}/{}", self.name),
            None => f.write_str(&self.name),
        }
    }
}
