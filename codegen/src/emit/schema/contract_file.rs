//! The contract file: all that `breaking` needs of a version, so that old code is never built.

use serde_json::{Value, json};

use super::writer::{Keywords, SchemaWriter, annotations, one, set, set_list};
use super::{IN_DEFINITIONS, grouped, text};
use crate::contract::{Contract, Conventions, DeclaredError, Definition, Form, Method, Shape, Subscription};
use crate::emit::MARKER;
use crate::read::contract_file::VERSION;

pub fn contract_file(contract: &Contract) -> String {
    let reference = |name: &crate::contract::TypeName| IN_DEFINITIONS.schema(&Shape::Ref(name.clone()));
    // The unions of frames follow from the methods, so they are written only where a type or a payload needs them.
    let own = contract.types.keys().filter(|name| !contract.is_frame_union(name));
    let payloads = contract.methods.iter().flat_map(Method::shapes).flat_map(Shape::references);
    let types = contract.reachable(own.chain(payloads)).into_iter().map(|name| (name, &contract.types[name]));

    let mut file = one("$comment", MARKER);
    set(&mut file, "wiredrift", Some(if contract.lacks_newer_facts { 1 } else { VERSION }));
    set(&mut file, "name", Some(contract.name.as_str()));
    set(&mut file, "description", contract.docs.clone());
    set(&mut file, "methods", Some(Value::from_iter(contract.methods.iter().map(method))));
    set(&mut file, "conventions", conventions(contract, &Conventions::default()));
    set(&mut file, "envelopes", envelopes(contract, &IN_DEFINITIONS, false));
    set(&mut file, "standalone", Some(Value::from_iter(contract.standalone.iter().map(reference))));
    set(&mut file, "root", contract.root.as_ref().map(reference));
    set(
        &mut file,
        "definitions",
        Some(json!(grouped(types.map(|(name, definition)| (name, both_forms(definition)))))),
    );
    text(&file)
}

/// The conventions, unless they are the ones that a reader would assume.
pub(crate) fn conventions(contract: &Contract, assumed: &Conventions) -> Option<Value> {
    Some(json!(contract.conventions)).filter(|stated| *stated != json!(assumed))
}

/// The envelopes that are not the plain one, if there are any.
pub(crate) fn envelopes(
    contract: &Contract,
    writer: &SchemaWriter<'_>,
    jsonrpc_required: bool,
) -> Option<Keywords> {
    let unusual = contract
        .conventions
        .envelopes
        .iter()
        .filter(|(c, members)| **members != c.plain_envelope(jsonrpc_required));
    let schemas = unusual
        .map(|(channel, members)| (channel.to_string(), writer.schema(&Shape::object(members.clone()))));
    Some(schemas.collect::<Keywords>()).filter(|schemas| !schemas.is_empty())
}

fn both_forms(definition: &Definition) -> Value {
    let mut keywords = IN_DEFINITIONS.described(definition.form(Form::Read), &definition.about);
    set(
        &mut keywords,
        "x-writes",
        definition
            .forms
            .as_ref()
            .filter(|forms| forms.written != forms.read)
            .map(|forms| IN_DEFINITIONS.schema(&forms.written)),
    );
    keywords.into()
}

fn method(method: &Method) -> Keywords {
    let mut entry = one("name", method.name.as_str());
    set(&mut entry, "sender", Some(json!(method.channel.sender())));
    set(&mut entry, "kind", Some(if method.channel.is_request() { "request" } else { "notification" }));
    entry.append(&mut annotations(&method.about));
    set(&mut entry, "params", method.params.as_ref().map(|params| IN_DEFINITIONS.schema(params)));
    set(&mut entry, "paramsOptional", (method.params.is_some() && !method.params_required).then_some(true));
    set(&mut entry, "result", method.result.as_ref().map(|result| IN_DEFINITIONS.schema(result)));
    set_list(&mut entry, "positions", method.positions.clone());
    set_list(&mut entry, "errors", method.errors.iter().map(error));
    set_list(&mut entry, "unreadErrors", method.unread_errors.clone());
    set(&mut entry, "subscription", subscription(method, &IN_DEFINITIONS));
    set_list(&mut entry, "examples", method.examples.iter().map(|call| json!(call)));
    entry
}

pub(crate) fn subscription(method: &Method, writer: &SchemaWriter<'_>) -> Option<Value> {
    let Subscription { notification, unsubscribe, item } = method.subscription.as_ref()?;
    Some(json!({ "notification": notification, "unsubscribe": unsubscribe, "item": writer.schema(item) }))
}

pub(super) fn error(error: &DeclaredError) -> Keywords {
    let mut entry = one("name", error.name.as_str());
    set(&mut entry, "code", Some(error.code));
    set(&mut entry, "message", Some(error.message.as_str()));
    entry.append(&mut annotations(&error.about));
    set(&mut entry, "data", error.data.as_ref().map(|data| IN_DEFINITIONS.schema(data)));
    set(&mut entry, "dataValue", error.data_value.clone());
    entry
}
