//! Pages that need the corpus, or crates from the registry.

mod codex;
mod jsonrpsee;
mod recipes;
