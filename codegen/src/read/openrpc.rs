//! OpenRPC documents.

use serde_json::Value;

use super::schema::{Dialect, Node, Schemas};
use crate::Result;
use crate::contract::{About, Array, Channel, Contract, Member, Method, Shape, Side};

pub fn read(document: &Value) -> Result<Contract> {
    let root = Node::root(document);
    let mut schemas = Schemas::new(document, Dialect::Draft7);
    schemas.define_all("/components/schemas");
    let methods = root.list("methods")?.into_iter().map(|entry| method(&mut schemas, entry));
    let methods = methods.collect::<Result<_>>()?;
    let info = root.get("info");
    Ok(Contract {
        name: info.and_then(|info| info.text("title")).unwrap_or_default().to_owned(),
        docs: info.and_then(|info| info.about().docs),
        methods,
        envelopes: Channel::ALL.map(|channel| (channel, channel.plain_envelope(true))).into(),
        ..schemas.into_contract(|_| false)?
    })
}

fn method<'a>(schemas: &mut Schemas<'a>, entry: Node<'a>) -> Result<Method> {
    let entry = schemas.followed(entry)?;
    let params = entry.list("params")?.into_iter().map(|param| described(schemas, param));
    let params = params.collect::<Result<Vec<_>>>()?;
    let result = entry.get("result").map(|result| described(schemas, result)).transpose()?;
    let params_required = params.iter().any(|param| param.required);
    let params = match entry.text("paramStructure") {
        _ if params.is_empty() => None,
        Some("by-name") => Some(Shape::object(params)),
        Some("by-position") => Some(by_position(&params)),
        _ => Some(Shape::any_of([Shape::object(params.clone()), by_position(&params)])),
    };
    let channel = Channel::new(Side::Client, result.is_some());
    Ok(Method {
        params,
        params_required,
        result: result.map(|result| result.shape),
        about: about(&entry),
        ..Method::new(entry.need("name")?.string()?, channel)
    })
}

/// A content descriptor: a param, or the result.
fn described<'a>(schemas: &mut Schemas<'a>, descriptor: Node<'a>) -> Result<Member> {
    let descriptor = schemas.followed(descriptor)?;
    let name = descriptor.text("name").unwrap_or_default();
    let member = schemas.member(name, &descriptor.need("schema")?, descriptor.flag("required"))?;
    Ok(Member { about: about(&descriptor).or(&member.about), ..member })
}

fn by_position(params: &[Member]) -> Shape {
    Shape::from(Array {
        prefix: params.iter().map(|param| param.shape.clone()).collect(),
        items: Shape::Never,
        min_items: params.iter().rposition(|param| param.required).map_or(0, |last| last as u64 + 1),
        ..Array::default()
    })
}

fn about(entry: &Node) -> About {
    let about = entry.about();
    let summary = entry.text("summary").filter(|summary| !summary.is_empty()).map(str::to_owned);
    About { docs: summary.into_iter().chain(about.docs).reduce(|a, b| format!("{a}\n\n{b}")), ..about }
}
