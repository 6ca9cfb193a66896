//! The typed client and server: one runtime that is the same for every protocol, and a table for each side.

mod entry;
mod table;

use super::names::Names;
use super::syntax::marked;
use crate::contract::{Side, StreamableHttp};
use crate::emit::Files;

const RUNTIME: &[(&str, &str)] = runtime!("rpc/", ".ts":
    "backlog" "calls" "child-process" "cmd-shim" "connection" "content-length" "errors" "handlers"
    "http" "inbox" "lines" "listeners" "memory" "messages" "node-process" "outbox" "payloads"
    "peer" "protocol" "queue" "serve" "session" "settings" "streams" "transport" "websocket"
);

const FOR_ERRORS: &[(&str, &str)] = runtime!("rpc/", ".ts": "declared-errors");

const FOR_SUBSCRIPTIONS: &[(&str, &str)] = runtime!("rpc/", ".ts":
    "publishing-server" "subscribing-client" "subscriptions"
);

const FOR_SESSIONS: &[(&str, &str)] = runtime!("rpc/", ".ts":
    "http-events" "http-sessions" "serve-events" "serve-sessions"
);

const FOR_STATELESS: &[(&str, &str)] = runtime!("rpc/", ".ts":
    "http-events" "http-stateless" "mirrored-headers" "serve-events" "serve-stateless"
);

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
    files.insert("node.ts".into(), marked(include_str!("node.ts")));
    for side in [Side::Client, Side::Server] {
        files.insert(format!("{side}.ts"), entry::file(names.contract, side, needs));
        files.insert(format!("{side}-protocol.ts"), table::file(names, side, needs));
    }
    files
}
