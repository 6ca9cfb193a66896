//! The way from Rust types to the contract and its outputs.

mod bundled;
mod changes;
mod init;
mod options;
mod published;
mod reported;
mod scratch;
mod shapes;
mod ts_rs;
