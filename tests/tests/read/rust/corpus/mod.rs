//! Tests that build large crates from the registry.

mod jsonrpsee;
mod published_crates;
mod schemars;
mod shared_target;
