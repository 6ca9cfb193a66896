//! Rust bindings: serde types in a module for each namespace, and a `protocol!` table.
//!
//! `lower` decides which Rust types hold the contract's shapes, `cycles` and `shared` refine those, and
//! `write` prints them. How they are read and written is up to `wiredrift_rpc::bindings`.

mod cycles;
mod docs;
mod ident;
mod lower;
mod model;
mod module;
mod shared;
mod table;
mod write;

use super::Files;
use crate::Result;
use crate::contract::Contract;

/// `mod.rs`, and a file beside it for each namespace.
pub fn files(contract: &Contract) -> Result<Files> {
    let mut bindings = lower::bindings(contract);
    cycles::untie(&mut bindings.items);
    shared::find(&mut bindings.items);
    Ok(module::files(contract, &bindings))
}
