//! The peer and its transports. Most tests run on a paused clock, where a timeout passes only once
//! nothing else can move.

mod calls;
mod closing;
mod content_length;
mod conventions;
mod envelope;
mod flow;
mod http;
mod http_client;
mod lines;
mod middleware;
mod router;
mod sockets;
mod spec;
mod streamable;
mod support;
mod websocket;
