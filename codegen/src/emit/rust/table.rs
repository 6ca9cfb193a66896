//! The `protocol!` table.

use std::collections::BTreeMap;

use serde_json::json;

use super::write::{RustWriter, literal};
use super::{comments, conventions, ident};
use crate::contract::{About, Channel, Contract, Method, Side};
use crate::emit::docs::code;
use crate::emit::nominal::{self, Docs, Payloads};

pub fn write(writer: &mut RustWriter, contract: &Contract) {
    let framing = contract.conventions.framing;
    if !framing.is_lines() {
        writer.line(0, "");
        writer.line(
            0,
            "/// How this protocol cuts a stream into frames. Connect with it, as in `FRAMING.child(..)`.",
        );
        let path = "wiredrift_rpc::Framing";
        writer.line(0, &format!("pub const FRAMING: {path} = {path}::{framing:?};"));
    }
    if contract.methods.is_empty() {
        writer.line(0, "");
        return writer.line(0, "wiredrift_rpc::protocol! {}");
    }
    writer.line(0, "");
    writer.line(0, "wiredrift_rpc::protocol! {");
    let errors = error_section(writer, contract);
    let mut is_first = errors.is_empty();
    for sender in [Side::Client, Side::Server] {
        let methods = contract.methods.iter().zip(&writer.bindings.model.payloads);
        let methods: Vec<_> = methods.filter(|(method, _)| method.channel.sender() == sender).collect();
        let names: Vec<_> = methods.iter().map(|(method, _)| distinct_name(contract, method)).collect();
        let idents = nominal::variant_names(names.iter().map(String::as_str), ident::RESERVED);
        let rows: Vec<_> = methods.iter().zip(idents).collect();
        for (is_request, kind) in [(true, "requests"), (false, "notifications")] {
            let channel = Channel::new(sender, is_request);
            let mut section = rows.iter().filter(|((method, _), _)| method.channel == channel).peekable();
            if section.peek().is_none() {
                continue;
            }
            if !std::mem::take(&mut is_first) {
                writer.line(0, "");
            }
            let envelope =
                writer.bindings.model.envelopes.get(&channel).map(|ty| format!(" with {}", writer.ty(ty)));
            writer.line(1, &format!("{sender} {kind}{} {{", envelope.unwrap_or_default()));
            section.for_each(|((method, payloads), ident)| row(writer, method, payloads, ident, &errors));
            writer.line(1, "}");
        }
    }
    conventions::write(writer, &contract.conventions);
    writer.line(0, "}");
}

/// The method's name, with a word added for a notification whose sender has a request of that name too.
fn distinct_name(contract: &Contract, method: &Method) -> String {
    let request = contract.method(Channel::new(method.channel.sender(), true), &method.name);
    let is_twin = !method.channel.is_request() && request.is_some();
    format!("{}{}", method.name, if is_twin { "/notification" } else { "" })
}

/// Writes the section `errors`, if there are any, and gives the identifier of each by its name.
fn error_section<'c>(writer: &mut RustWriter, contract: &'c Contract) -> BTreeMap<&'c str, String> {
    let errors = contract.errors();
    if errors.is_empty() {
        return BTreeMap::new();
    }
    let idents = nominal::variant_names(errors.keys().copied(), ident::RESERVED);
    writer.line(1, "errors {");
    for (error, ident) in errors.values().zip(&idents) {
        let summary = format!("The error {}, {}.", error.code, code(&json!(error.message).to_string()));
        let example =
            error.data_value.as_ref().map(|data| format!("Its data may be {}.", code(&data.to_string())));
        attributes(writer, &error.about, Some(summary), example);
        let data =
            writer.bindings.model.error_data.get(&error.name).map(|ty| format!(" ({})", writer.ty(ty)));
        let (message, data) = (literal(&error.message), data.unwrap_or_default());
        writer.line(2, &format!("{ident} = {} {message}{data};", error.code));
    }
    writer.line(1, "}");
    errors.into_keys().zip(idents).collect()
}

/// The docs and status of a row. `summary` stands in for missing docs, and `more` follows them.
fn attributes(writer: &mut RustWriter, about: &About, summary: Option<String>, more: Option<String>) {
    let docs = Docs { about: About { experimental: false, ..about.clone() }, summary, unchecked: Vec::new() };
    writer.docs(2, &comments::lines(&docs, more), &docs.about);
    if about.experimental {
        writer.line(2, "#[experimental]");
    }
}

fn row(
    writer: &mut RustWriter,
    method: &Method,
    payloads: &Payloads,
    ident: &str,
    errors: &BTreeMap<&str, String>,
) {
    // The macro documents a bare method by its name in backticks, which this one would break out of.
    let summary = method.name.contains('`').then(|| format!("The method {}.", code(&method.name)));
    let is_untyped = method.channel.is_request() && method.result.is_none();
    let untyped = is_untyped.then(|| "The source does not say what the result is.".to_owned());
    let subscription = method.subscription.as_ref().map(|subscription| {
        let [notification, unsubscribe] = subscription.methods().map(|(_, name)| code(name));
        format!("The result is the id of a subscription. Its items come in {notification}, and {unsubscribe} ends it.")
    });
    attributes(writer, &method.about, summary, subscription.or(untyped));
    let params = payloads.params.as_ref().map(|ty| format!(" ({})", writer.ty(ty))).unwrap_or_default();
    let result = payloads.result.as_ref().map(|ty| format!(" -> {}", writer.ty(ty))).unwrap_or_default();
    let task = payloads.task.as_ref().map(|ty| format!(" task {}", writer.ty(ty))).unwrap_or_default();
    let throws: Vec<_> = method.errors.iter().map(|error| errors[error.name.as_str()].as_str()).collect();
    let throws = if throws.is_empty() { String::new() } else { format!(" throws {}", throws.join(", ")) };
    writer.line(2, &format!("{ident} = {}{params}{result}{task}{throws};", literal(&method.name)));
}
