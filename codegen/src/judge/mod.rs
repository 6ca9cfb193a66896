//! The three checks that compare a contract with something else: another version, real Rust types, or traffic.

pub mod breaking;
pub mod roundtrip;
pub mod traffic;
