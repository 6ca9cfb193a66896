//! The generated Python models, judged by Python, mypy, pyright, ruff, another validator and real serde.

#[cfg(feature = "corpus")]
mod corpus;
mod decoding;
mod folder;
mod hostile;
mod lenient;
mod output;
mod project;
mod properties;
mod serde_shapes;
