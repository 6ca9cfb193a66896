//! The rules of a protocol that are not in its types. Generated bindings state them in their table.
//!
//! A peer follows them from the first time that it sends, or is routed, a method of that table.

use crate::Side;

/// What the section `conventions` of a [`protocol!`](crate::protocol) table sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conventions {
    /// How the client cancels a request.
    pub client_cancellation: Option<Cancellation>,
    /// How the server cancels a request.
    pub server_cancellation: Option<Cancellation>,
    /// The request that either side answers with `{}`.
    pub ping: Option<&'static str>,
    /// Whether a frame must be one message. The messages of a batch are then sent one by one.
    pub no_batches: bool,
    /// `None` is plain JSON-RPC over HTTP.
    pub streamable_http: Option<StreamableHttp>,
}

impl Conventions {
    /// Plain JSON-RPC.
    pub const NONE: Self = Self {
        client_cancellation: None,
        server_cancellation: None,
        ping: None,
        no_batches: false,
        streamable_http: None,
    };

    /// How `sender` cancels a request.
    pub fn cancellation(&self, sender: Side) -> Option<&Cancellation> {
        match sender {
            Side::Client => self.client_cancellation.as_ref(),
            Side::Server => self.server_cancellation.as_ref(),
        }
    }
}

/// A notification that cancels a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cancellation {
    /// Its name.
    pub method: &'static str,
    /// The member of its params that has the request's id.
    pub member: &'static str,
    /// Whether the request must still get a reply.
    pub needs_reply: bool,
    /// Whether its params need more than the id, so that the peer cannot send it by itself.
    pub is_manual: bool,
    /// The requests that are never cancelled.
    pub except: &'static [&'static str],
    /// If set, the id is that of the other side's request of this method, which then gets no reply.
    pub revokes: Option<&'static str>,
}

/// MCP's HTTP transport, in which the response to a POST may be a stream of events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamableHttp {
    /// Up to 2025-11-25: with sessions, the server's own stream, and resumption.
    Sessions,
    /// From 2026-07-28: headers mirror the body, and closing a request's stream cancels it.
    Stateless {
        /// Methods, each with the member of its params that the header `Mcp-Name` mirrors.
        names: &'static [(&'static str, &'static str)],
    },
}
