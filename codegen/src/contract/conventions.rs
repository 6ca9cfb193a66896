//! The rules of a protocol that are not in its types.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wiredrift_rpc::Framing;

use super::{Channel, Contract, Member, Shape, Side};

/// A reader sets these, before a user's `methods` list narrows the contract. It serializes to the member
/// `conventions` of the contract file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Conventions {
    /// The members of each channel's frames besides `method` and `params`, such as `id` and `jsonrpc`. Files store them
    /// separately, as schemas.
    #[serde(skip)]
    pub envelopes: BTreeMap<Channel, Vec<Member>>,
    /// How a stream of bytes is cut into frames.
    #[serde(skip_serializing_if = "Framing::is_lines")]
    pub framing: Framing,
    /// Whether a reader takes absent or null params as `{}`, as a `protocol!` table does.
    pub absent_params_are_empty: bool,
    /// Whether `additionalProperties: true` means a map that keeps its entries, as it does for a Rust type. In
    /// other schemas it says no more than leaving the keyword out.
    pub open_objects_are_maps: bool,
    /// Whether a reader takes a value as the first variant that fits, as serde does. Titles then name the variants.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub first_variant_wins: bool,
    /// Whether `null` may be sent for a result that can be `{}`, as ACP's prose shows it. The runtimes always take that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub null_results_are_empty: bool,
    /// Whether the server takes the params of a request by position or by name, whichever its clients are told to send,
    /// as jsonrpsee does. It also takes each name in snake case and camel case, and ignores further positions.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub params_in_either_form: bool,
    /// How each side cancels a request of its own.
    pub cancellation: BTreeMap<Side, Cancellation>,
}

/// A notification that cancels a request. JSON-RPC has none, so protocols add their own.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Cancellation {
    pub method: String,
    /// The member of its params that has the request's id.
    pub member: String,
    /// Whether the request must still get a reply.
    pub needs_reply: bool,
}

/// The method, member and `needs_reply` of Codex, MCP, ACP and LSP.
const KNOWN_CANCELLATIONS: [(&str, &str, bool); 4] = [
    ("serverRequest/resolved", "requestId", false),
    ("notifications/cancelled", "requestId", false),
    ("$/cancel_request", "requestId", true),
    ("$/cancelRequest", "id", true),
];

impl Conventions {
    pub fn with_envelopes(envelopes: impl IntoIterator<Item = (Channel, Vec<Member>)>) -> Self {
        Self { envelopes: envelopes.into_iter().collect(), ..Self::default() }
    }
}

impl Contract {
    /// `known`, with the conventions that the methods and types imply. Contract files of version 1 state none; in
    /// those, a type with two forms shows that the source was a Rust crate.
    pub fn implied_conventions(&self, known: &Conventions) -> Conventions {
        let has_forms = self.distinct_forms().len() > 1;
        let cancellation = |side| Some((side, self.known_cancellation(side)?));
        Conventions {
            absent_params_are_empty: has_forms,
            open_objects_are_maps: has_forms,
            cancellation: [Side::Client, Side::Server].into_iter().filter_map(cancellation).collect(),
            ..known.clone()
        }
    }

    fn known_cancellation(&self, sender: Side) -> Option<Cancellation> {
        KNOWN_CANCELLATIONS.into_iter().find_map(|(method, member, needs_reply)| {
            let params = self.method(Channel::new(sender, false), method)?.params.as_ref()?;
            let params = self.merged(params.non_null().as_ref().unwrap_or(params));
            matches!(self.resolve(&params), Shape::Object(object) if object.member(member).is_some())
                .then(|| Cancellation { method: method.into(), member: member.into(), needs_reply })
        })
    }
}
