//! Agent Client Protocol schemas. The agent is the server.

use foldhash::HashMap;
use serde_json::Value;

use super::linked::Document;
use super::schema::{Dialect, Node, Schemas};
use crate::Result;
use crate::contract::{About, Channel, Contract, Conventions, Method, Shape, Side, TypeName};

fn payloads(document: &Value) -> Vec<(&str, Node<'_>)> {
    let root = Node::root(document);
    let definitions =
        ["$defs", "definitions"].iter().flat_map(|container| root.entries(container).unwrap_or_default());
    definitions.filter(|(_, schema)| schema.has("x-method")).collect()
}

pub fn recognises(document: &Value) -> bool {
    !payloads(document).is_empty()
}

pub fn read(document: &Document) -> Result<Contract> {
    let (results, messages): (Vec<_>, Vec<_>) =
        payloads(document).into_iter().partition(|(name, _)| name.ends_with("Response"));
    let mut results_by_method: HashMap<_, Vec<_>> = HashMap::default();
    for (name, result) in results {
        results_by_method.entry(result.text("x-method")).or_default().push((name, result));
    }
    let mut methods = Vec::new();
    for (type_name, params) in messages {
        let name = params.need("x-method")?.string()?;
        let handler = params.need("x-side")?;
        let senders: &[Side] = match handler.string()? {
            "agent" => &[Side::Client],
            "client" => &[Side::Server],
            // A conductor is the client of each proxy. Each wraps what goes to and from the next link of the chain.
            "proxy" if name != "proxy/successor" => &[Side::Client],
            "proxy" | "protocol" | "both" => &[Side::Client, Side::Server],
            _ => return Err(handler.malformed("`agent`, `client`, `proxy` or `protocol`")),
        };
        let answers = || results_by_method.get(&Some(name)).into_iter().flatten();
        let result =
            answers().find(|(_, result)| result.text("x-side") == params.text("x-side")).or(answers().next());
        let is_request =
            !type_name.ends_with("Notification") && (result.is_some() || type_name.ends_with("Request"));
        methods.extend(senders.iter().map(|&sender| Method {
            params: Some(Shape::Ref(TypeName::root(type_name))),
            params_required: true,
            result: result.filter(|_| is_request).map(|(name, _)| Shape::Ref(TypeName::root(*name))),
            about: About { experimental: false, ..params.about() },
            ..Method::new(name, Channel::new(sender, is_request))
        }));
    }
    let schemas = Schemas::new(document, Dialect::of(document));
    Ok(Contract {
        name: Node::root(document).text("title").unwrap_or_default().to_owned(),
        methods,
        conventions: Conventions {
            null_results_are_empty: true,
            extension_prefix: Some("_".into()),
            ..Conventions::with_envelopes(Channel::ALL.map(|channel| (channel, channel.plain_envelope(true))))
        },
        ..schemas.into_contract(|name| name.channel().is_some())?
    })
}
