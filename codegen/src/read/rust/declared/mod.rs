//! What the source of a workspace says of its types, where schemars leaves it out.
//!
//! schemars drops `alias`, `other` and a few more of serde's attributes. `#[wire]` records them as the type is
//! compiled. So that a type can do without it, `index` finds its declaration, and `marks` adds the same keywords.
//! `keys` does the like for maps whose keys are an enum.

mod index;
mod keys;
mod marks;
mod modules;

pub use index::SourceIndex;
pub use modules::ModuleFile;
