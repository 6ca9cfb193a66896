use serde::{Deserialize, Serialize};

/// How a stream of bytes is cut into frames.
///
/// With the feature `peer`, its methods open a connection. Bindings of a protocol that does not use lines have theirs
/// as the constant `FRAMING`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Framing {
    /// One frame a line.
    #[default]
    Lines,
    /// Each frame follows headers that give its length in bytes, as in the Language Server Protocol.
    ContentLength,
}

impl Framing {
    #[doc(hidden)]
    pub fn is_lines(&self) -> bool {
        *self == Self::Lines
    }
}
