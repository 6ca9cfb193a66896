//! Reading sources into the contract, and writing it back as JSON Schema.

mod conditions;
#[cfg(feature = "corpus")]
mod corpus;
mod declared;
mod dialects;
mod errors;
mod files;
mod limits;
mod lsp;
mod reading;
mod yaml;
