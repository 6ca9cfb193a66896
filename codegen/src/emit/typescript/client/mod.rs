//! The typed client: a runtime that is the same for every protocol, and one table that ties it to this one.

use super::module::TsModule;
use super::names::Names;
use super::syntax::{marked, string};
use crate::contract::{Cancellation, Channel, Method};
use crate::emit::Files;

macro_rules! sources {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

const RUNTIME: &[(&str, &str)] = sources![
    "client.ts",
    "node.ts",
    "rpc/calls.ts",
    "rpc/child-process.ts",
    "rpc/connection.ts",
    "rpc/errors.ts",
    "rpc/handlers.ts",
    "rpc/inbox.ts",
    "rpc/lines.ts",
    "rpc/listeners.ts",
    "rpc/protocol.ts",
    "rpc/transport.ts",
    "rpc/typed-client.ts",
    "rpc/websocket.ts",
];

pub fn files(names: &Names) -> Files {
    let mut files: Files = RUNTIME.iter().map(|&(path, source)| (path.into(), marked(source))).collect();
    files.insert("client-protocol.ts".into(), protocol_file(names));
    files
}

fn protocol_file(names: &Names) -> String {
    let mut module = TsModule::new(names, None);
    let mut members = vec![
        parser_map(&mut module, "results", Channel::ClientRequest, result_parser),
        parser_map(&mut module, "serverRequests", Channel::ServerRequest, params_parser),
        parser_map(&mut module, "serverNotifications", Channel::ServerNotification, params_parser),
    ];
    for (side, Cancellation { method, member, needs_reply }) in &names.contract.conventions.cancellation {
        let (method, member) = (string(method), string(member));
        members.push(format!(
            "  {side}Cancellation: {{ method: {method}, member: {member}, needsReply: {needs_reply} }},\n"
        ));
    }
    module.finish(&format!(
        "import * as rpc from \"./rpc/protocol.js\";\n\n\
         /** How the client checks each payload that the server sends. */\n\
         export const protocol: rpc.Protocol = {{\n{}}};\n",
        members.concat()
    ))
}

fn parser_map(
    module: &mut TsModule,
    member: &str,
    channel: Channel,
    parser: fn(&mut TsModule, &Method) -> String,
) -> String {
    let contract = module.contract;
    let entry = |method: &Method| format!("\n    [{}, {}],", string(&method.name), parser(module, method));
    let entries: String = contract.methods_of(channel).map(entry).collect();
    let list = if entries.is_empty() { entries } else { format!("[{entries}\n  ]") };
    format!("  {member}: new Map<string, rpc.Parser>({list}),\n")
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
