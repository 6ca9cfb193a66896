//! Methods from four unions of whole frames, which is how Codex and MCP list them.

use foldhash::HashSet;
use serde_json::Value;

use super::contract_file::{errors, subscription};
use super::linked::Document;
use super::schema::{Dialect, Node, Schemas};
use crate::Result;
use crate::contract::{Channel, Contract, Conventions, Member, Method, Shape};

/// Whether the document is a bag of definitions with a union of frames among them.
pub fn recognises(document: &Value) -> bool {
    let has_root =
        ["$ref", "allOf", "anyOf", "oneOf", "properties", "items"].iter().any(|k| document.get(k).is_some());
    !has_root && Channel::ALL.into_iter().any(|channel| union_of(document, channel).is_some())
}

fn union_of(document: &Value, channel: Channel) -> Option<Node<'_>> {
    Node::root(document).definition(&channel.to_string())
}

/// Reads the methods. `result_of` finds the result of a request, given the schema of its frame.
pub fn read<'a>(
    document: &'a Document<'a>,
    jsonrpc_required: bool,
    mut result_of: impl FnMut(&mut Schemas<'a>, &Method, Node<'a>) -> Result<Option<Shape>>,
) -> Result<Contract> {
    let mut schemas = Schemas::new(document, Dialect::of(document));
    let (mut methods, mut envelopes) = (Vec::new(), Vec::new());
    for channel in Channel::ALL {
        let mut envelope = Vec::new();
        if let Some(union) = union_of(document, channel) {
            let frames = frames_of(&mut schemas, union)?;
            envelope = envelope_of(&mut schemas, union, &frames)?;
            for frame in frames {
                let mut method = method_of(&mut schemas, channel, frame)?;
                if channel.is_request() {
                    method.result = result_of(&mut schemas, &method, frame)?;
                }
                // Only our own bundles have `x-standalone`. Another schema may mean something else by these.
                if Node::root(document).has("x-standalone") {
                    method.errors = errors(&mut schemas, frame.list("x-errors")?)?;
                    method.subscription = subscription(&mut schemas, frame.get("x-subscription"))?;
                }
                methods.push(method);
            }
        }
        let mut complete = channel.plain_envelope(jsonrpc_required);
        complete.retain(|plain| envelope.iter().all(|member| member.name != plain.name));
        complete.append(&mut envelope);
        complete.sort_by_key(|member| member.name != "jsonrpc");
        envelopes.push((channel, complete));
    }
    let root = Node::root(document);
    Ok(Contract {
        name: root.text("title").unwrap_or_default().to_owned(),
        docs: root.about().docs,
        methods,
        conventions: Conventions::with_envelopes(envelopes),
        ..schemas.into_contract(|name| name.channel().is_some())?
    })
}

fn frames_of<'a>(schemas: &mut Schemas<'a>, union: Node<'a>) -> Result<Vec<Node<'a>>> {
    let mut frames = [union.list("oneOf")?, union.list("anyOf")?].concat();
    if frames.is_empty() && (union.has("$ref") || union.property("method").is_some()) {
        frames.push(union);
    }
    frames.into_iter().map(|frame| schemas.followed(frame)).collect()
}

fn method_of<'a>(schemas: &mut Schemas<'a>, channel: Channel, frame: Node<'a>) -> Result<Method> {
    let name = frame.property("method").and_then(|method| method.only_string()).ok_or_else(|| {
        frame
            .error(format!("a variant of `{channel}` does not say which method it is"))
            .help("give it a `method` property with a `const`, or an `enum` of one name")
    })?;
    Ok(Method {
        params: schemas.optional(frame.property("params"))?,
        params_required: frame.requires("params"),
        about: frame.about(),
        ..Method::new(name, channel)
    })
}

/// The other members of the frames, whether they are declared next to the union or in its variants.
fn envelope_of<'a>(schemas: &mut Schemas<'a>, union: Node<'a>, frames: &[Node<'a>]) -> Result<Vec<Member>> {
    let (mut members, mut seen) = (Vec::new(), HashSet::from_iter(["method", "params"]));
    for holder in [&union].into_iter().chain(frames) {
        for (name, schema) in holder.entries("properties")? {
            if seen.insert(name) {
                let required = union.requires(name) || frames.iter().all(|frame| frame.requires(name));
                members.push(schemas.member(name, &schema, required)?);
            }
        }
    }
    Ok(members)
}
