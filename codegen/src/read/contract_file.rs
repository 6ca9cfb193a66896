//! Contract files, and the document that a crate exports, which has the same form.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::Value;

use super::linked::Document;
use super::schema::{Dialect, Node, Schemas};
use crate::Result;
use crate::contract::{
    Channel, Contract, Conventions, DeclaredError, ExampleCall, Member, Method, Shape, Side, Subscription,
    TypeName, number,
};

/// The version of the format that this build writes. It reads every earlier one.
pub const VERSION: u64 = 2;

pub fn recognises(document: &Value) -> bool {
    document.get("wiredrift").is_some()
}

pub fn read(document: &Document) -> Result<Contract> {
    let root = Node::root(document);
    let version = root.count("wiredrift")?.unwrap_or_default();
    if !(1..=VERSION).contains(&version) {
        return Err(root
            .need("wiredrift")?
            .error(format!(
                "this contract has format version {version}, and this wiredrift reads up to {VERSION}"
            ))
            .help("upgrade wiredrift"));
    }
    let mut schemas = Schemas::new(document, Dialect::Draft2020);
    let methods =
        root.list("methods")?.iter().map(|entry| method(&mut schemas, entry)).collect::<Result<_>>()?;
    let standalone = named_types(&mut schemas, root.list("standalone")?)?;
    let root_type = named_types(&mut schemas, root.get("root"))?.pop_first();
    let envelopes = match root_type {
        Some(_) => BTreeMap::new(),
        None => envelopes(&mut schemas, root.get("envelopes"), false)?,
    };
    Ok(Contract {
        name: root.text("name").unwrap_or_default().to_owned(),
        docs: root.about().docs,
        methods,
        standalone,
        root: root_type,
        lacks_newer_facts: version == 1,
        conventions: Conventions::with_envelopes(envelopes),
        ..schemas.into_contract(|_| false)?
    })
}

/// Each channel's envelope: the one that is `stated`, or else the plain one.
pub(super) fn envelopes<'a>(
    schemas: &mut Schemas<'a>,
    stated: Option<Node<'a>>,
    jsonrpc_required: bool,
) -> Result<BTreeMap<Channel, Vec<Member>>> {
    let envelope = |channel: Channel| {
        Ok(match schemas.optional(stated.and_then(|stated| stated.get(&channel.to_string())))? {
            Some(Shape::Object(envelope)) => (channel, envelope.members),
            _ => (channel, channel.plain_envelope(jsonrpc_required)),
        })
    };
    Channel::ALL.into_iter().map(envelope).collect()
}

/// The types that a list of references names.
pub(super) fn named_types<'a>(
    schemas: &mut Schemas<'a>,
    references: impl IntoIterator<Item = Node<'a>>,
) -> Result<BTreeSet<TypeName>> {
    let named = |reference: Node<'a>| match schemas.shape(&reference)? {
        Shape::Ref(name) => Ok(name),
        _ => Err(reference.malformed("a `$ref` to a definition")),
    };
    references.into_iter().map(named).collect()
}

fn method<'a>(schemas: &mut Schemas<'a>, entry: &Node<'a>) -> Result<Method> {
    let (sender, kind) = (entry.need("sender")?, entry.need("kind")?);
    let sender: Side =
        serde_json::from_value(sender.value.clone()).map_err(|_| sender.malformed("`client` or `server`"))?;
    let is_request = match kind.string()? {
        "request" => true,
        "notification" => false,
        _ => return Err(kind.malformed("`request` or `notification`")),
    };
    Ok(Method {
        params: schemas.optional(entry.get("params"))?,
        params_required: entry.has("params") && !entry.flag("paramsOptional"),
        result: schemas.optional(entry.get("result").filter(|_| is_request))?,
        positions: texts(entry, "positions")?,
        errors: if is_request { errors(schemas, entry.list("errors")?)? } else { Vec::new() },
        unread_errors: texts(entry, "unreadErrors")?,
        subscription: subscription(schemas, entry.get("subscription"))?,
        examples: entry.list("examples")?.iter().map(example).collect::<Result<_>>()?,
        about: entry.about(),
        ..Method::new(entry.need("name")?.string()?, Channel::new(sender, is_request))
    })
}

fn example(entry: &Node) -> Result<ExampleCall> {
    ExampleCall::deserialize(entry.value).map_err(|_| entry.malformed("an object with `name` and `params`"))
}

pub(super) fn errors<'a>(schemas: &mut Schemas<'a>, entries: Vec<Node<'a>>) -> Result<Vec<DeclaredError>> {
    entries.iter().map(|entry| error(schemas, entry)).collect()
}

fn error<'a>(schemas: &mut Schemas<'a>, entry: &Node<'a>) -> Result<DeclaredError> {
    let code = entry.need("code")?;
    Ok(DeclaredError {
        name: entry.text("name").unwrap_or_default().to_owned(),
        code: number::whole(code.value).ok_or_else(|| code.malformed("an integer"))?,
        message: entry.need("message")?.string()?.to_owned(),
        data: schemas.optional(entry.get("data"))?,
        data_value: entry.get("dataValue").map(|value| value.value.clone()),
        about: entry.about(),
    })
}

pub(super) fn subscription<'a>(
    schemas: &mut Schemas<'a>,
    entry: Option<Node<'a>>,
) -> Result<Option<Subscription>> {
    let Some(entry) = entry else { return Ok(None) };
    Ok(Some(Subscription {
        notification: entry.need("notification")?.string()?.to_owned(),
        unsubscribe: entry.need("unsubscribe")?.string()?.to_owned(),
        item: schemas.shape(&entry.need("item")?)?,
    }))
}

/// The list of strings called `name`; empty if it is absent.
pub(super) fn texts(entry: &Node, name: &str) -> Result<Vec<String>> {
    entry.list(name)?.iter().map(|item| item.string().map(str::to_owned)).collect()
}
