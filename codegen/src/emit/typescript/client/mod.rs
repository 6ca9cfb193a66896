//! The typed client and server: one runtime that is the same for every protocol, and a table for each side.

mod entry;
mod table;

use super::names::Names;
use super::syntax::marked;
use crate::contract::{Side, StreamableHttp};
use crate::emit::Files;

macro_rules! sources {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!($path))),*] };
}

const RUNTIME: &[(&str, &str)] = sources![
    "node.ts",
    "rpc/backlog.ts",
    "rpc/calls.ts",
    "rpc/child-process.ts",
    "rpc/cmd-shim.ts",
    "rpc/codec.ts",
    "rpc/connection.ts",
    "rpc/content-length.ts",
    "rpc/errors.ts",
    "rpc/handlers.ts",
    "rpc/http.ts",
    "rpc/inbox.ts",
    "rpc/lines.ts",
    "rpc/listeners.ts",
    "rpc/memory.ts",
    "rpc/messages.ts",
    "rpc/node-process.ts",
    "rpc/outbox.ts",
    "rpc/payloads.ts",
    "rpc/peer.ts",
    "rpc/protocol.ts",
    "rpc/queue.ts",
    "rpc/serve.ts",
    "rpc/session.ts",
    "rpc/settings.ts",
    "rpc/streams.ts",
    "rpc/transport.ts",
    "rpc/websocket.ts",
];

const FOR_ERRORS: &[(&str, &str)] = sources!["rpc/declared-errors.ts"];

const FOR_SUBSCRIPTIONS: &[(&str, &str)] =
    sources!["rpc/publishing-server.ts", "rpc/subscribing-client.ts", "rpc/subscriptions.ts"];

const FOR_SESSIONS: &[(&str, &str)] =
    sources!["rpc/http-events.ts", "rpc/http-sessions.ts", "rpc/serve-events.ts", "rpc/serve-sessions.ts"];

const FOR_STATELESS: &[(&str, &str)] = sources![
    "rpc/http-events.ts",
    "rpc/http-stateless.ts",
    "rpc/mirrored-headers.ts",
    "rpc/serve-events.ts",
    "rpc/serve-stateless.ts",
];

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
    let for_http = match names.contract.conventions.streamable_http {
        Some(StreamableHttp::Sessions) => FOR_SESSIONS,
        Some(StreamableHttp::Stateless { .. }) => FOR_STATELESS,
        None => &[],
    };
    let mut files: Files =
        sources.chain(for_http).map(|&(path, source)| (path.into(), marked(source))).collect();
    for side in [Side::Client, Side::Server] {
        files.insert(format!("{side}.ts"), entry::file(names.contract, side, needs));
        files.insert(format!("{side}-protocol.ts"), table::file(names, side, needs));
    }
    files
}
