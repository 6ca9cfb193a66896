//! The generated Rust, judged by rustc, clippy, rustfmt, rustdoc, another validator and real servers.

#[cfg(feature = "corpus")]
mod corpus;
#[cfg(feature = "corpus")]
mod corpus_releases;
mod decoding;
mod docs;
mod hostile;
mod lenient;
mod output;
mod project;
mod properties;
