//! Tests that need the real Codex server, or recordings of it.

mod codex;
mod recordings;
