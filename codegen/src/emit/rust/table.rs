//! The `protocol!` table.

use super::write::{RustWriter, literal};
use super::{comments, ident};
use crate::contract::{About, Channel, Contract, Method, Side};
use crate::emit::docs::code;
use crate::emit::nominal::{self, Docs, Payloads};

pub fn write(writer: &mut RustWriter, contract: &Contract) {
    if contract.methods.is_empty() {
        writer.line(0, "");
        return writer.line(0, "wiredrift_rpc::protocol! {}");
    }
    writer.line(0, "");
    writer.line(0, "wiredrift_rpc::protocol! {");
    let mut is_first = true;
    for sender in [Side::Client, Side::Server] {
        let methods = contract.methods.iter().zip(&writer.bindings.model.payloads);
        let methods: Vec<_> = methods.filter(|(method, _)| method.channel.sender() == sender).collect();
        let idents =
            nominal::variant_names(methods.iter().map(|(method, _)| method.name.as_str()), ident::RESERVED);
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
            section.for_each(|((method, payloads), ident)| row(writer, method, payloads, ident));
            writer.line(1, "}");
        }
    }
    writer.line(0, "}");
}

fn row(writer: &mut RustWriter, method: &Method, payloads: &Payloads, ident: &str) {
    // The macro documents a bare method by its name in backticks, which this one would break out of.
    let summary = method.name.contains('`').then(|| format!("The method {}.", code(&method.name)));
    let about = About { experimental: false, ..method.about.clone() };
    let is_untyped = method.channel.is_request() && method.result.is_none();
    let untyped = is_untyped.then(|| "The source does not say what the result is.".to_owned());
    let docs = Docs { about, summary, unchecked: Vec::new() };
    writer.docs(2, &comments::lines(&docs, untyped), &docs.about);
    if method.about.experimental {
        writer.line(2, "#[experimental]");
    }
    let params = payloads.params.as_ref().map(|ty| format!(" ({})", writer.ty(ty))).unwrap_or_default();
    let result = payloads.result.as_ref().map(|ty| format!(" -> {}", writer.ty(ty))).unwrap_or_default();
    writer.line(2, &format!("{ident} = {}{params}{result};", literal(&method.name)));
}
