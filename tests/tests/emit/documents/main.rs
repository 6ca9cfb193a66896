//! The Markdown reference and the OpenRPC document.

mod checks;
#[cfg(feature = "corpus")]
mod corpus;
mod outputs;
