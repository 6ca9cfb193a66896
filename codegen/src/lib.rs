//! What a build script needs of wiredrift: read a protocol, generate files from it, and compare two versions.
//!
//! Depend on it with `default-features = false`, which leaves out the command and its dependencies.
//!
//! ```
//! use wiredrift::{Generated, Level, Options, Protocol};
//!
//! # fn main() -> wiredrift::Result<()> {
//! let old = Protocol::from_slice(br#"{"title": "Id", "type": "integer"}"#)?;
//! let new = Protocol::from_slice(br#"{"title": "Id", "type": "string"}"#)?;
//!
//! let Generated::Folder(files) = new.generate("rust")? else { unreachable!() };
//! assert!(files["mod.rs"].contains("pub type Id = String;"));
//!
//! let findings = new.compare_with(&old, &Options::default());
//! assert_eq!((findings[0].level, findings[0].rule), (Level::Break, "type-changed"));
//! # Ok(()) }
//! ```

// With `internals` every module counts as public, but only the API needs docs on each item.
#![cfg_attr(feature = "internals", allow(missing_docs))]
// Much of what the API and the command share is used only by the command.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod api;
#[cfg(feature = "cli")]
mod cli;
mod contract;
mod emit;
mod error;
mod escape;
mod finding;
mod judge;
#[cfg(feature = "cli")]
mod mock;
mod read;
mod threads;
mod values;

pub use api::{Generated, Protocol};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command;
pub use contract::Side;
pub use error::{Error, Result};
pub use finding::{Affected, Finding, Level, Part, Version};
pub use judge::breaking::Options;

/// The modules behind the API, for this repository's own tests and fuzzers. Any release may change them.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! expose {
        ($($module:ident)*) => {$(
            pub mod $module {
                pub use crate::$module::*;
            }
        )*};
    }
    expose!(contract emit judge mock read values);
}
