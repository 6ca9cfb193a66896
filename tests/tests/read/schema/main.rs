//! Reading sources into the contract, and writing it back as JSON Schema.

#[cfg(feature = "corpus")]
mod corpus;
mod errors;
mod reading;
