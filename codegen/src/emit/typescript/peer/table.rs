//! `client-protocol.ts` and `server-protocol.ts`: what each side knows of the protocol at run time.

use super::Needs;
use crate::contract::{Cancellation, Channel, DeclaredError, Method, Side, Subscription};
use crate::emit::typescript::module::TsModule;
use crate::emit::typescript::names::Names;
use crate::emit::typescript::syntax::{object, string, strings};

pub fn file(names: &Names, side: Side, needs: Needs) -> String {
    let mut module = TsModule::new(names, None);
    let peer = side.other();
    let (sent, received) = (Channel::new(side, true), Channel::new(peer, true));
    let mut members = vec![
        format!("  side: \"{side}\",\n"),
        parser_map(&mut module, "results", sent, result_parser),
        parser_map(&mut module, "requests", received, params_parser),
        parser_map(&mut module, "notifications", Channel::new(peer, false), params_parser),
    ];
    members.extend(conventions(&mut module, side));
    if needs >= Needs::Errors {
        members.push(error_map(&mut module, "errors", sent, side));
        members.push(error_map(&mut module, "handlerErrors", received, side));
    }
    if needs == Needs::Subscriptions {
        members.push(subscription_map(&mut module, side));
    }
    let (import, protocol) = match needs {
        Needs::Calls => ("", "rpc.Protocol"),
        Needs::Errors => {
            ("import type * as more from \"./rpc/declared-errors.js\";\n", "more.ProtocolWithErrors")
        }
        Needs::Subscriptions => {
            ("import type * as more from \"./rpc/subscriptions.js\";\n", "more.ProtocolWithSubscriptions")
        }
    };
    let members = members.concat();
    module.finish(&format!(
        "{import}import * as rpc from \"./rpc/protocol.js\";\n\n\
         /** How the {side} checks each payload that the {peer} sends. */\n\
         export const protocol: {protocol} = {{\n{members}}};\n",
    ))
}

/// The members of the protocol that hold its conventions.
fn conventions(module: &mut TsModule, side: Side) -> Vec<String> {
    let contract = module.contract;
    let conventions = &contract.conventions;
    let member = |(sender, rule): (&Side, _)| {
        let name = if *sender == side { "cancellation" } else { "peerCancellation" };
        format!("  {name}: {},\n", cancellation(rule))
    };
    let mut members = Vec::from_iter(conventions.cancellation.iter().map(member));
    let framing = conventions.framing;
    members.extend((!framing.is_lines()).then(|| format!("  framing: {},\n", serde_json::json!(framing))));
    members.extend(conventions.ping.as_ref().map(|method| format!("  ping: {},\n", string(method))));
    members.extend(conventions.no_batches.then(|| "  noBatches: true,\n".into()));
    if side == Side::Server && !conventions.result_defaults.is_empty() {
        let defaults = conventions.result_defaults.iter().map(|(name, value)| (name, string(value)));
        members.push(format!("  resultDefaults: {},\n", object(defaults)));
    }
    if let Some(tasks) = &conventions.tasks {
        members.push(format!("  taskMember: {},\n", string(&tasks.member)));
        let requests = contract.methods_of(Channel::new(side, true));
        let entries =
            requests.filter_map(|method| Some((method, module.parser(&contract.task_result(method)?))));
        members.push(map("taskResults", "Map<string, rpc.Parser>", entries));
    }
    members
}

fn cancellation(rule: &Cancellation) -> String {
    let (method, member) = (string(&rule.method), string(&rule.member));
    let mut members = vec![format!("method: {method}, member: {member}, needsReply: {}", rule.needs_reply)];
    members.extend(rule.is_manual.then(|| "isManual: true".into()));
    members.extend((!rule.except.is_empty()).then(|| format!("except: {}", strings(&rule.except))));
    members.extend(rule.revokes.as_ref().map(|method| format!("revokes: {}", string(method))));
    format!("{{ {} }}", members.join(", "))
}

fn parser_map(
    module: &mut TsModule,
    member: &str,
    channel: Channel,
    parser: fn(&mut TsModule, &Method) -> String,
) -> String {
    let contract = module.contract;
    let entries = contract.methods_of(channel).map(|method| (method, parser(module, method)));
    map(member, "Map<string, rpc.Parser>", entries)
}

fn error_map(module: &mut TsModule, member: &str, channel: Channel, side: Side) -> String {
    let methods = module.contract.methods_of(channel).filter(|method| !method.errors.is_empty());
    let mut entry = |error: &DeclaredError| {
        // A handler only sends its errors, so it needs no parser for them.
        let data = match error.checked_data() {
            _ if channel.sender() != side || error.data.is_none() => String::new(),
            Some(data) => format!(", parse: {}", module.parser(data)),
            None => ", parse: rpc.unchecked".into(),
        };
        let (kind, code, message) = (string(&error.name), error.code, string(&error.message));
        format!("\n      {{ kind: {kind}, code: {code}, message: {message}{data} }},")
    };
    let lists = methods.map(|method| (method, String::from_iter(method.errors.iter().map(&mut entry))));
    map(member, "Map", lists.map(|(method, list)| (method, format!("[{list}\n    ]"))))
}

fn subscription_map(module: &mut TsModule, side: Side) -> String {
    let entries = module.contract.methods.iter().filter_map(|method| {
        let Subscription { notification, unsubscribe, item } = method.subscription.as_ref()?;
        let (notification, unsubscribe) = (string(notification), string(unsubscribe));
        let parse =
            if side == Side::Client { format!(", parse: {}", module.parser(item)) } else { String::new() };
        Some((method, format!("{{ notification: {notification}, unsubscribe: {unsubscribe}{parse} }}")))
    });
    map("subscriptions", "Map", entries)
}

/// A member of the protocol that maps the names of methods to expressions.
fn map<'m>(member: &str, class: &str, entries: impl Iterator<Item = (&'m Method, String)>) -> String {
    let entries: String =
        entries.map(|(method, value)| format!("\n    [{}, {value}],", string(&method.name))).collect();
    let list = if entries.is_empty() { entries } else { format!("[{entries}\n  ]") };
    format!("  {member}: new {class}({list}),\n")
}

fn result_parser(module: &mut TsModule, method: &Method) -> String {
    method.result.as_ref().map_or_else(|| "rpc.unchecked".into(), |shape| module.parser(shape))
}

fn params_parser(module: &mut TsModule, method: &Method) -> String {
    let Some(shape) = &method.params else { return "rpc.absent".into() };
    let mut parser = module.parser(shape);
    if module.contract.has_either_param_form(method) {
        parser = format!("rpc.byName({}, {parser})", strings(&method.positions));
    }
    let is_for_server = method.channel.sender() == Side::Client;
    match method.params_required {
        true if is_for_server && module.contract.conventions.absent_params_are_empty => {
            format!("rpc.orEmpty({parser})")
        }
        true => parser,
        false => format!("rpc.optional({parser})"),
    }
}
