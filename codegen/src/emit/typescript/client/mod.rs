//! The typed client: a runtime that is the same for every protocol, and one table that ties it to this one.

mod entry;

use super::module::TsModule;
use super::names::Names;
use super::syntax::{marked, string, strings};
use crate::contract::{Cancellation, Channel, DeclaredError, Method, StreamableHttp, Subscription};
use crate::emit::Files;

macro_rules! sources {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

const RUNTIME: &[(&str, &str)] = sources![
    "node.ts",
    "rpc/calls.ts",
    "rpc/child-process.ts",
    "rpc/connection.ts",
    "rpc/content-length.ts",
    "rpc/errors.ts",
    "rpc/handlers.ts",
    "rpc/http.ts",
    "rpc/inbox.ts",
    "rpc/lines.ts",
    "rpc/listeners.ts",
    "rpc/protocol.ts",
    "rpc/streams.ts",
    "rpc/transport.ts",
    "rpc/typed-client.ts",
    "rpc/websocket.ts",
];

const FOR_ERRORS: &[(&str, &str)] = sources!["rpc/declared-errors.ts"];

const FOR_SUBSCRIPTIONS: &[(&str, &str)] = sources!["rpc/subscribing-client.ts", "rpc/subscriptions.ts"];

const FOR_SESSIONS: &[(&str, &str)] = sources!["rpc/http-events.ts", "rpc/http-sessions.ts"];

const FOR_STATELESS: &[(&str, &str)] = sources!["rpc/http-events.ts", "rpc/http-stateless.ts"];

/// How much of the runtime a protocol needs. Each level builds on the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Needs {
    Calls,
    Errors,
    Subscriptions,
}

pub fn files(names: &Names) -> Files {
    let methods = &names.contract.methods;
    let has_errors = methods.iter().any(|method| !method.errors.is_empty());
    let needs = match methods.iter().any(|method| method.subscription.is_some()) {
        true => Needs::Subscriptions,
        false if has_errors => Needs::Errors,
        false => Needs::Calls,
    };
    let levels =
        [(Needs::Calls, RUNTIME), (Needs::Errors, FOR_ERRORS), (Needs::Subscriptions, FOR_SUBSCRIPTIONS)];
    let sources = levels.into_iter().filter(|(level, _)| *level <= needs).flat_map(|(_, sources)| sources);
    let conventions = &names.contract.conventions;
    let for_http = match conventions.streamable_http {
        Some(StreamableHttp::Sessions) => FOR_SESSIONS,
        Some(StreamableHttp::Stateless { .. }) => FOR_STATELESS,
        None => &[],
    };
    let mut files: Files =
        sources.chain(for_http).map(|&(path, source)| (path.into(), marked(source))).collect();
    files.insert("client.ts".into(), entry::file(needs, conventions));
    files.insert("client-protocol.ts".into(), protocol_file(names, needs));
    files
}

fn protocol_file(names: &Names, needs: Needs) -> String {
    let mut module = TsModule::new(names, None);
    let mut members = vec![
        parser_map(&mut module, "results", Channel::ClientRequest, result_parser),
        parser_map(&mut module, "serverRequests", Channel::ServerRequest, params_parser),
        parser_map(&mut module, "serverNotifications", Channel::ServerNotification, params_parser),
    ];
    members.extend(conventions(&mut module));
    if needs >= Needs::Errors {
        members.push(error_map(&mut module, "clientErrors", Channel::ClientRequest));
        members.push(error_map(&mut module, "serverErrors", Channel::ServerRequest));
    }
    if needs == Needs::Subscriptions {
        members.push(subscription_map(&mut module));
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
    module.finish(&format!(
        "{import}import * as rpc from \"./rpc/protocol.js\";\n\n\
         /** How the client checks each payload that the server sends. */\n\
         export const protocol: {protocol} = {{\n{}}};\n",
        members.concat()
    ))
}

/// The members of the protocol that hold its conventions.
fn conventions(module: &mut TsModule) -> Vec<String> {
    let contract = module.contract;
    let conventions = &contract.conventions;
    let cancellations = conventions.cancellation.iter();
    let mut members: Vec<_> = cancellations
        .map(|(side, rule)| format!("  {side}Cancellation: {},\n", cancellation(rule)))
        .collect();
    let framing = conventions.framing;
    members.extend((!framing.is_lines()).then(|| format!("  framing: {},\n", serde_json::json!(framing))));
    members.extend(conventions.ping.as_ref().map(|method| format!("  ping: {},\n", string(method))));
    members.extend(conventions.no_batches.then(|| "  noBatches: true,\n".into()));
    if let Some(tasks) = &conventions.tasks {
        members.push(format!("  taskMember: {},\n", string(&tasks.member)));
        let requests = contract.methods_of(Channel::ClientRequest);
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

fn error_map(module: &mut TsModule, member: &str, channel: Channel) -> String {
    let methods = module.contract.methods_of(channel).filter(|method| !method.errors.is_empty());
    let mut entry = |error: &DeclaredError| {
        // The client only sends the errors of a server's request, so it needs no parser for them.
        let data = match error.checked_data() {
            _ if channel == Channel::ServerRequest || error.data.is_none() => String::new(),
            Some(data) => format!(", parse: {}", module.parser(data)),
            None => ", parse: rpc.unchecked".into(),
        };
        let (kind, code, message) = (string(&error.name), error.code, string(&error.message));
        format!("\n      {{ kind: {kind}, code: {code}, message: {message}{data} }},")
    };
    let lists = methods.map(|method| (method, String::from_iter(method.errors.iter().map(&mut entry))));
    map(member, "Map", lists.map(|(method, list)| (method, format!("[{list}\n    ]"))))
}

fn subscription_map(module: &mut TsModule) -> String {
    let entries = module.contract.methods.iter().filter_map(|method| {
        let Subscription { notification, unsubscribe, item } = method.subscription.as_ref()?;
        let (notification, unsubscribe, parse) =
            (string(notification), string(unsubscribe), module.parser(item));
        Some((
            method,
            format!("{{ notification: {notification}, unsubscribe: {unsubscribe}, parse: {parse} }}"),
        ))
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
    match &method.params {
        Some(shape) if method.params_required => module.parser(shape),
        Some(shape) => format!("rpc.optional({})", module.parser(shape)),
        None => "rpc.absent".into(),
    }
}
