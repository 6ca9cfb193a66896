//! The approval flow from end to end: a client, the reference host, the sidecar and a real zsh.
#![cfg(target_os = "linux")]

#[cfg(feature = "corpus")]
mod codex;
mod flow;
mod frames;
mod lifetime;
#[cfg(feature = "corpus")]
mod recordings;
mod refusals;
mod support;
mod websocket;
