//! JSON-RPC cannot take a request back, so protocols add a notification for it. The client follows the
//! conventions that it knows, where a protocol has both the method and the member.

use std::fmt;

use crate::contract::{Channel, Contract, Shape, Side};

/// A notification that takes a request back. It displays as the runtime's `Cancellation`.
pub struct Cancellation {
    method: &'static str,
    /// The member of its params that holds the request's id.
    member: &'static str,
    /// Whether the request must still get a reply.
    needs_reply: bool,
}

/// Those of Codex, MCP, ACP and LSP.
const CONVENTIONS: [Cancellation; 4] = [
    Cancellation { method: "serverRequest/resolved", member: "requestId", needs_reply: false },
    Cancellation { method: "notifications/cancelled", member: "requestId", needs_reply: false },
    Cancellation { method: "$/cancel_request", member: "requestId", needs_reply: true },
    Cancellation { method: "$/cancelRequest", member: "id", needs_reply: true },
];

/// The notification by which `sender` takes back a request of its own.
pub fn sent_by(contract: &Contract, sender: Side) -> Option<Cancellation> {
    CONVENTIONS.into_iter().find(|convention| {
        let method = contract.method(Channel::new(sender, false), convention.method);
        let Some(params) = method.and_then(|method| method.params.as_ref()) else { return false };
        let params = contract.merged(params.non_null().as_ref().unwrap_or(params));
        matches!(contract.resolve(&params), Shape::Object(object) if object.member(convention.member).is_some())
    })
}

impl fmt::Display for Cancellation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { method, member, needs_reply } = self;
        write!(f, r#"{{ method: "{method}", member: "{member}", needsReply: {needs_reply} }}"#)
    }
}
