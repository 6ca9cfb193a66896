//! The names of types.

use std::fmt;

use super::Channel;

/// A type's name and namespace, as the source spells them. They can hold any text, so each emitter
/// makes its own identifiers and file names from them.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeName {
    /// Such as `v2`; `None` is the root.
    pub namespace: Option<String>,
    /// The name inside the namespace.
    pub name: String,
}

impl TypeName {
    /// A name in the root namespace.
    pub fn root(name: impl Into<String>) -> Self {
        Self { namespace: None, name: name.into() }
    }

    /// The channel whose union of frames has this name.
    pub fn channel(&self) -> Option<Channel> {
        Channel::ALL.into_iter().find(|channel| self.namespace.is_none() && self.name == channel.to_string())
    }

    /// This name, with a number after it if `is_taken` says that it needs one.
    pub(crate) fn made_unique(self, is_taken: impl Fn(&Self) -> bool) -> Self {
        let mut candidate = self.clone();
        let mut number = 1;
        while is_taken(&candidate) {
            number += 1;
            candidate.name = format!("{}{number}", self.name);
        }
        candidate
    }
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
