//! Rust bindings: serde types in a module for each namespace, and a `protocol!` table.
//!
//! This spells the nominal model in Rust. How the types are read and written is up to `wiredrift_rpc::bindings`.

mod comments;
mod conventions;
mod fields;
mod ident;
mod module;
mod table;
mod write;

use super::{Files, nominal};
use crate::Result;
use crate::contract::Contract;

/// `mod.rs`, and a file beside it for each namespace.
pub fn files(contract: &Contract) -> Result<Files> {
    let contract = &*contract.for_code();
    Ok(module::files(contract, &nominal::model(contract, ident::RESERVED, nominal::Style::Enums)))
}
