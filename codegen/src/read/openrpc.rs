//! OpenRPC documents, with the `x-` members in which `emit/openrpc.rs` keeps what the format cannot say.

use serde_json::Value;

use super::contract_file::{envelopes, named_types, subscription, texts};
use super::linked::Document;
use super::schema::{Dialect, Node, Schemas};
use super::{openrpc_errors, openrpc_examples};
use crate::Result;
use crate::contract::{About, Channel, Contract, Conventions, Member, Method, Shape, Side, TypeName};

pub fn recognises(document: &Value) -> bool {
    document.get("openrpc").is_some()
}

pub fn read(document: &Document) -> Result<Contract> {
    let root = Node::root(document);
    let mut schemas = Schemas::new(document, Dialect::of(document));
    for (key, schema) in root.get("components").map(|c| c.entries("schemas")).transpose()?.unwrap_or_default()
    {
        let namespace = schema.text("x-namespace").map(str::to_owned);
        schemas.define(TypeName { namespace, name: schema.text("x-name").unwrap_or(key).to_owned() }, schema);
    }
    let entries = schemas.followed_list(&root, "methods")?.into_iter().chain(root.list("x-more-methods")?);
    let methods = entries.map(|entry| method(&mut schemas, root, entry)).collect::<Result<_>>()?;
    let root_type = named_types(&mut schemas, root.get("x-root"))?.pop_first();
    let info = root.get("info");
    Ok(Contract {
        name: info.and_then(|info| info.text("title")).unwrap_or_default().to_owned(),
        docs: info.and_then(|info| info.about().docs),
        methods,
        standalone: named_types(&mut schemas, root.list("x-standalone")?)?,
        conventions: match root_type {
            Some(_) => Conventions::default(),
            None => Conventions::with_envelopes(envelopes(&mut schemas, root.get("x-envelopes"), true)?),
        },
        root: root_type,
        lacks_newer_facts: root.has("x-generated") && !root.has("x-wiredrift"),
        ..schemas.into_contract(|_| false)?
    })
}

fn method<'a>(schemas: &mut Schemas<'a>, root: Node<'a>, entry: Node<'a>) -> Result<Method> {
    let entry = schemas.followed(entry)?;
    let sender = if entry.text("x-sender") == Some("server") { Side::Server } else { Side::Client };
    let mut method = Method::new(entry.need("name")?.string()?, Channel::new(sender, entry.has("result")));
    method.about = about(&entry);
    match entry.get("x-params").map(|whole| described(schemas, whole)).transpose()? {
        Some(whole) => {
            (method.params, method.params_required) = (Some(whole.shape), whole.required);
            method.positions = texts(&entry, "x-positions")?;
        }
        None => read_listed_params(schemas, &entry, &mut method)?,
    }
    let result = entry.get("result").filter(|result| !result.flag("x-untyped"));
    method.result = result.map(|result| described(schemas, result)).transpose()?.map(|result| result.shape);
    method.examples = openrpc_examples::read(schemas, root, &entry);
    method.unread_errors = texts(&entry, "x-unread-errors")?;
    method.subscription = subscription(schemas, entry.get("x-subscription"))?;
    if method.channel.is_request() {
        openrpc_errors::read(schemas, &entry, root.get("x-error-notes"), &mut method)?;
    }
    Ok(method)
}

/// Gives `method` the shape that its list of params makes.
fn read_listed_params<'a>(schemas: &mut Schemas<'a>, entry: &Node<'a>, method: &mut Method) -> Result<()> {
    let params = schemas.followed_list(entry, "params")?.into_iter().map(|param| described(schemas, param));
    let params = params.collect::<Result<Vec<_>>>()?;
    let structure = entry.text("paramStructure");
    method.params_required = params.iter().any(|param| param.required);
    if structure != Some("by-name") {
        method.positions = params.iter().map(|param| param.name.clone()).collect();
    }
    method.params = match structure {
        _ if params.is_empty() => None,
        Some("by-name") => Some(Shape::object(params)),
        Some("by-position") => Some(Shape::by_position(&params)),
        _ => Some(Shape::any_of([Shape::object(params.clone()), Shape::by_position(&params)])),
    };
    Ok(())
}

/// A content descriptor: a param, or the result.
fn described<'a>(schemas: &mut Schemas<'a>, descriptor: Node<'a>) -> Result<Member> {
    let descriptor = schemas.followed(descriptor)?;
    let name = descriptor.text("name").unwrap_or_default();
    let member = schemas.member(name, &descriptor.need("schema")?, descriptor.flag("required"))?;
    Ok(Member { about: about(&descriptor).or(&member.about), ..member })
}

fn about(entry: &Node) -> About {
    let about = entry.about();
    let summary = entry.text("summary").filter(|summary| !summary.is_empty()).map(str::to_owned);
    About { docs: summary.into_iter().chain(about.docs).reduce(|a, b| format!("{a}\n\n{b}")), ..about }
}
