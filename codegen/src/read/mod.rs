//! Readers: each turns one kind of source into the contract. `rust` reads a crate, and `READERS` lists the rest.

mod acp;
mod codex;
pub(crate) mod contract_file;
mod copies;
mod error_names;
mod file;
mod finish;
mod first_release;
mod formats;
mod lines;
mod linked;
mod lsp;
mod mcp;
mod openrpc;
mod openrpc_errors;
mod openrpc_examples;
pub(crate) mod paths;
mod plain;
mod readable;
mod readers;
pub mod recording;
mod renames;
#[cfg(feature = "cli")]
pub mod rust;
mod schema;
pub mod store;
mod unions;
mod yaml;

#[cfg(any(feature = "cli", feature = "internals"))]
pub use file::LARGEST_SOURCE;
pub(crate) use file::{locate, main_file};
#[cfg(feature = "internals")]
pub use linked::MOST_FILES;
pub(crate) use readable::check_readable;
pub use readers::{READERS, Reader, Source, from_path, from_slice, from_value};
pub use schema::reference_step;
