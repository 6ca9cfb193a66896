//! Tests in which the real serde decides what is right.

mod commands;
mod differential;
mod pairs;
#[allow(dead_code, reason = "most of it is for the generated crate")]
mod support;
mod trials;
