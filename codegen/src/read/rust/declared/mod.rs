//! What the source of a workspace says of its types, where schemars leaves it out.
//!
//! schemars drops `alias`, `other` and a few more of serde's attributes. `#[wire]` records them as the type is
//! compiled. For a type without `#[wire]`, `index` finds its declaration and `marks` adds the same keywords. `keys`
//! does the same for maps whose keys are an enum.

mod index;
mod keys;
mod marks;
mod modules;

pub use index::SourceIndex;
pub use modules::ModuleFile;
