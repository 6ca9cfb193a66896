//! The meta model of the Language Server Protocol, `metaModel.json`. It is not JSON Schema.

mod definitions;
mod inheritance;
mod types;

use serde_json::Value;
use wiredrift_rpc::Framing;

use self::definitions::Definitions;
use super::linked::Document;
use super::schema::Node;
use crate::Result;
use crate::contract::{About, Channel, Contract, Conventions, DeclaredError, Method, Shape, Side};

pub fn recognises(document: &Value) -> bool {
    let is_list = |name: &str| document[name].is_array();
    (document["metaData"].is_object() && document.get("requests").is_some())
        || (is_list("structures") && is_list("enumerations"))
}

pub fn read(document: &Document) -> Result<Contract> {
    let root = Node::root(document);
    let definitions = Definitions::new(root)?;
    let mut methods = Vec::new();
    for (list, is_request) in [("requests", true), ("notifications", false)] {
        for entry in required_list(&root, list)? {
            methods.extend(for_each_sender(&definitions, &entry, is_request)?);
        }
    }
    Ok(Contract {
        name: "Language Server Protocol".to_owned(),
        methods,
        types: definitions.read_all()?,
        conventions: Conventions {
            framing: Framing::ContentLength,
            ..Conventions::with_envelopes(Channel::ALL.map(|channel| (channel, channel.plain_envelope(true))))
        },
        ..Contract::default()
    })
}

fn for_each_sender(definitions: &Definitions, entry: &Node, is_request: bool) -> Result<Vec<Method>> {
    let name = entry.need("method")?.string()?;
    let direction = entry.need("messageDirection")?;
    let senders: &[Side] = match direction.string()? {
        "clientToServer" => &[Side::Client],
        "serverToClient" => &[Side::Server],
        "both" => &[Side::Client, Side::Server],
        _ => return Err(direction.malformed("`clientToServer`, `serverToClient` or `both`")),
    };
    let mut method = Method::new(name, Channel::new(senders[0], is_request));
    method.about = about(entry)?;
    method.params = match entry.get("params") {
        Some(list) if list.value.is_array() => Some(definitions.tuple(&entry.list("params")?)?),
        params => params.map(|params| definitions.shape(&params)).transpose()?,
    };
    method.params_required = method.params.is_some();
    if is_request {
        method.result = Some(definitions.shape(&entry.need("result")?)?);
        if let Some(data) = entry.get("errorData") {
            method.errors.push(error(name, definitions.shape(&data)?));
        }
    }
    // These travel inside members of type `LSPAny`, so no message refers to them.
    for carried in ["partialResult", "registrationOptions"].into_iter().filter_map(|name| entry.get(name)) {
        definitions.shape(&carried)?;
    }
    let sent_by = |&sender| Method { channel: Channel::new(sender, is_request), ..method.clone() };
    Ok(senders.iter().map(sent_by).collect())
}

/// The error that carries a request's `errorData`. Only the specification's prose gives its code, and lets a server
/// leave the data out.
fn error(method: &str, data: Shape) -> DeclaredError {
    let (name, code, message) = match method {
        "initialize" => ("UnknownProtocolVersion", 1, "unknown protocol version"),
        "textDocument/diagnostic" | "workspace/diagnostic" => ("ServerCancelled", -32802, "server cancelled"),
        _ => ("RequestFailed", -32803, "request failed"),
    };
    let (name, message, data) = (name.into(), message.into(), Some(Shape::any_of([data, Shape::Null])));
    DeclaredError { name, code, message, data, data_value: None, about: About::default() }
}

/// The docs and status of a method, type, property or value.
fn about(entry: &Node) -> Result<About> {
    let text = |name| entry.get(name).map(|text| text.string()).transpose();
    let mut docs = text("documentation")?.unwrap_or_default().replace("\r\n", "\n");
    // The reason, which most documentation repeats.
    let reason = entry.text("deprecated");
    if let Some(reason) = reason.filter(|reason| !reason.is_empty() && !docs.contains("@deprecated")) {
        docs = format!("{docs}\n\nDeprecated: {reason}").trim_start().to_owned();
    }
    Ok(About {
        docs: Some(docs).filter(|docs| !docs.is_empty()),
        deprecated: reason.is_some() || flag(entry, "deprecated")?,
        experimental: flag(entry, "proposed")?,
        ..About::default()
    })
}

/// A member that is a boolean, or false if it is absent.
fn flag(entry: &Node, name: &str) -> Result<bool> {
    let Some(flag) = entry.get(name) else { return Ok(false) };
    flag.value.as_bool().ok_or_else(|| flag.malformed("`true` or `false`"))
}

fn required_list<'a>(entry: &Node<'a>, name: &str) -> Result<Vec<Node<'a>>> {
    entry.need(name)?;
    entry.list(name)
}
