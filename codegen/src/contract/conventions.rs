//! The rules of a protocol that are not in its types.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wiredrift_rpc::Framing;

use super::{Channel, Contract, Member, Method, Shape, Side, TypeName};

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
    /// The members that a server must write in every result, each with the value that its absence means to a reader.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub result_defaults: BTreeMap<String, String>,
    /// How each side cancels a request.
    pub cancellation: BTreeMap<Side, Cancellation>,
    /// The request that either side answers with `{}`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ping: Option<String>,
    /// How the names of methods start that either side may add, as requests or notifications.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extension_prefix: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<Tasks>,
    /// Whether a frame must be one message, and never a batch.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub no_batches: bool,
    /// `None` is plain JSON-RPC over HTTP: each frame is a POST, and the response is its reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub streamable_http: Option<StreamableHttp>,
}

/// A notification that cancels a request. JSON-RPC has none, so protocols add their own.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Cancellation {
    pub method: String,
    /// The member of its params that has the request's id.
    pub member: String,
    /// Whether the request must still get a reply.
    pub needs_reply: bool,
    /// Whether its params need more than the id, so that a runtime cannot send it by itself.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_manual: bool,
    /// The requests that are never cancelled.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub except: Vec<String>,
    /// If set, the id is not that of the sender's own request. It is the other side's request of this method, which
    /// then gets no reply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub revokes: Option<String>,
}

/// A request can ask to run as a task, and is then answered at once with the task's handle. Such a request is not
/// cancelled by notification.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tasks {
    /// The member of the params that asks for it. The requests that declare it can be tasks.
    pub member: String,
    /// The name of the type that such a request is answered with.
    pub result: String,
}

/// MCP's HTTP transport, in which the response to a POST may be a stream of events.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub enum StreamableHttp {
    /// Up to 2025-11-25. `initialize` starts a session and DELETE ends it. GET opens the server's own stream, or
    /// resumes one that broke off.
    Sessions,
    /// From 2026-07-28. Headers mirror the body, and closing a request's stream cancels it.
    Stateless {
        /// By method, the member of the params that the header `Mcp-Name` mirrors.
        names: BTreeMap<String, String>,
    },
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

    pub fn is_extension(&self, method: &str) -> bool {
        self.extension_prefix.as_ref().is_some_and(|prefix| method.starts_with(prefix))
    }
}

impl Contract {
    /// `known`, with the conventions that the methods and types imply. Contract files of version 1 state none; in
    /// those, a type with two forms shows that the source was a Rust crate.
    pub fn implied_conventions(&self, known: &Conventions) -> Conventions {
        let has_forms = self.distinct_forms().len() > 1;
        let cancellation = |side| {
            Some((side, known.cancellation.get(&side).cloned().or_else(|| self.known_cancellation(side))?))
        };
        Conventions {
            absent_params_are_empty: has_forms,
            open_objects_are_maps: has_forms,
            cancellation: [Side::Client, Side::Server].into_iter().filter_map(cancellation).collect(),
            ..known.clone()
        }
    }

    /// What a request is answered with when it asks to run as a task, if it can ask that.
    pub fn task_result(&self, method: &Method) -> Option<Shape> {
        let tasks = self.conventions.tasks.as_ref().filter(|_| method.channel.is_request())?;
        let result = TypeName::root(&tasks.result);
        let declares_member = |shape: &Shape| match self.resolve(shape) {
            Shape::Object(object) => object.member(&tasks.member).is_some(),
            _ => false,
        };
        let can_ask = match self.resolve(method.params.as_ref()?) {
            Shape::Union(union) => union.variants.iter().any(|variant| declares_member(&variant.shape)),
            params => declares_member(params),
        };
        (can_ask && self.types.contains_key(&result)).then_some(Shape::Ref(result))
    }

    fn known_cancellation(&self, sender: Side) -> Option<Cancellation> {
        KNOWN_CANCELLATIONS.into_iter().find_map(|(method, member, needs_reply)| {
            let params = self.method(Channel::new(sender, false), method)?.params.as_ref()?;
            let params = self.merged(params.non_null().as_ref().unwrap_or(params));
            let Shape::Object(object) = self.resolve(&params) else { return None };
            object.member(member).map(|_| Cancellation {
                method: method.into(),
                member: member.into(),
                needs_reply,
                is_manual: object.members.iter().any(|other| other.required && other.name != member),
                ..Cancellation::default()
            })
        })
    }
}
