//! The way from Rust types to the contract and its outputs.

mod bundled;
mod changes;
mod init;
mod options;
mod published;
mod reported;
mod roundtrip;
mod scratch;
mod shapes;
mod support;
mod ts_rs;
