//! The values of a shape: `matcher` validates one, `search` finds one or proves that there is none, and `samples`
//! makes a set that covers the shape. `examples` makes the one that people read. `tape` stores a large value compactly,
//! and `frames` has the shape of each whole frame.

pub mod examples;
mod frames;
pub mod locations;
mod matcher;
mod samples;
pub(crate) mod search;
mod tape;

pub use frames::{Frames, MethodFrames};
pub use matcher::{Matcher, Problem, ValuePath};
pub use samples::Samples;
pub use tape::{Cursor, DEEPEST_JSON, NotJson, Tape};
