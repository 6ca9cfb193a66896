//! The values of a shape: `matcher` validates one, `search` finds one or proves that there is none, and `samples`
//! makes a set that covers the shape. `tape` stores a large value compactly.

pub mod locations;
mod matcher;
mod samples;
pub(crate) mod search;
mod tape;

pub use matcher::{Matcher, Problem, ValuePath};
pub use samples::Samples;
pub use tape::{Cursor, Tape};
