//! The library behind the `wiredrift` command.
//!
//! Every source is read into one [`Contract`](contract::Contract). Everything else takes that:
//! emitters write files from it, and judges hold it against another version, traffic or real types.

pub mod cli;
pub mod compat;
pub mod contract;
pub mod emit;
mod error;
pub mod finding;
pub mod project;
pub mod read;
pub mod roundtrip;
mod threads;
mod traffic;

pub use error::{Error, Result};
