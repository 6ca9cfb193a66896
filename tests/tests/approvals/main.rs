//! The approval flow from end to end: a client, the reference host, the sidecar and a real zsh.
#![cfg(target_os = "linux")]

#[cfg(feature = "corpus")]
mod corpus;
mod flow;
mod frames;
mod lifetime;
mod refusals;
mod reports;
mod support;
mod websocket;
mod whole_command;
