//! The three checks that compare a contract with something else: another version, real Rust types, or traffic.

pub mod breaking;
#[cfg(feature = "cli")]
pub mod roundtrip;
#[cfg(feature = "cli")]
pub mod traffic;
