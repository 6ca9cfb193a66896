//! Readers: each turns one kind of source into the contract. `rust` reads a crate, and `READERS` lists the rest.

mod acp;
mod codex;
pub(crate) mod contract_file;
mod error_names;
mod file;
mod finish;
mod first_release;
mod formats;
mod lsp;
mod mcp;
mod openrpc;
mod openrpc_errors;
mod plain;
mod readable;
mod readers;
mod renames;
pub mod rust;
mod schema;
mod unions;

#[cfg(feature = "internals")]
pub use file::LARGEST_SOURCE;
pub(crate) use file::{locate, main_file};
pub(crate) use readable::check_readable;
pub use readers::{READERS, Reader, Source, from_path, from_slice, from_value};
pub use schema::reference_step;
