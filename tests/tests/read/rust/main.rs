//! The way from Rust types to the contract and its outputs.

mod bundled;
mod changes;
#[cfg(feature = "corpus")]
mod corpus;
mod crates;
mod init;
mod one_way;
mod options;
mod own_enums;
mod published;
mod reported;
mod shapes;
mod ts_rs;
