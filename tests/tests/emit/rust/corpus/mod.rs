//! Tests that need the corpus or a real server.

mod examples;
mod messages;
mod real_servers;
