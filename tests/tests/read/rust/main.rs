//! The way from Rust types to the contract and its outputs.

mod bundled;
mod changes;
#[cfg(feature = "corpus")]
mod corpus;
mod init;
mod options;
mod published;
mod reported;
mod shapes;
mod ts_rs;
