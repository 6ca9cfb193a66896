//! The typed clients: a runtime that is the same for every protocol, and `client.py`, which ties it to this one.

mod calls;
mod classes;
mod errors;
mod table;

use super::{Imports, Package, text};
use crate::contract::Channel;
use crate::emit::Files;

const RUNTIME: &[(&str, &str)] = runtime!("_rpc/", ".py":
    "__init__" "async_client" "async_host" "async_iterators" "batch" "blocking_client" "blocking_host"
    "blocking_iterators" "calls" "child_process" "common_client" "connection" "deadline" "declared_errors" "errors"
    "framing" "handlers" "http_events" "http_plain" "http_sessions" "http_stateless" "http_transport" "inbox" "limits"
    "listener_thread" "listeners" "loop_thread" "messages" "params" "protocol" "readers" "shared_pipe" "streams"
    "subscriptions" "transport" "websocket"
);

/// What `client.py` exports of the runtime, by module.
const EXPORTS: [(&str, &[&str]); 10] = [
    ("async_iterators", &["AsyncNotifications", "AsyncSubscription"]),
    ("batch", &["Reply"]),
    ("blocking_iterators", &["Notifications", "Subscription"]),
    ("child_process", &["child_process"]),
    ("handlers", &["RequestContext"]),
    ("http_transport", &["http"]),
    ("limits", &["Limits"]),
    ("streams", &["streams"]),
    ("transport", &["Link", "Receiver", "Transport"]),
    ("websocket", &["websocket"]),
];

/// From this many overloads on, mypy reports that it does not compare them all. `handle` has one for each server request.
const TOO_MANY_OVERLOADS: usize = 50;

const HEAD: &str = r#"# ruff: noqa: PYI041, RUF100
"""`AsyncClient` for asyncio, `Client` for blocking code, and their transports. What they raise is in `errors`."""

from __future__ import annotations
"#;

pub fn files(package: &Package) -> Files {
    let runtime = RUNTIME.iter().map(|&(path, source)| (path.to_owned(), text::file(source)));
    let own = [("client.py", client_file(package)), ("errors.py", errors::file(package))];
    runtime.chain(own.map(|(path, source)| (path.to_owned(), source))).collect()
}

fn client_file(package: &Package) -> String {
    let calls = calls::all(package);
    let mut imports = Imports::new(package);
    // A method, an argument or a transport can have the name of a builtin or of a namespace's module.
    let exported = EXPORTS.iter().flat_map(|(_, names)| names.iter().copied());
    let bound = calls.iter().flat_map(calls::Call::bound_names).chain(classes::OWN_NAMES).chain(exported);
    imports.hide(bound);
    let table = table::definition(&mut imports);
    let classes = classes::definitions(&mut imports, &calls);
    let all = exports(&mut imports, &EXPORTS, classes::names(package.contract).map(str::to_owned));
    let requests = package.contract.methods.iter().filter(|method| method.channel == Channel::ServerRequest);
    // Older releases of mypy refuse this code, so it is named only where it is needed.
    let limit = if requests.count() >= TOO_MANY_OVERLOADS { ", performance-limit" } else { "" };
    let mypy = format!("# mypy: disable-error-code=\"no-any-return{limit}\"");
    text::file(&format!("{mypy}\n{HEAD}\n{}\n{all}\n{table}{classes}", imports.lines()))
}

/// `__all__`, with a module's `own` names and those that it imports from the runtime's modules.
fn exports(imports: &mut Imports, runtime: &[(&str, &[&str])], own: impl Iterator<Item = String>) -> String {
    let mut names = Vec::from_iter(own);
    for (module, listed) in runtime {
        names.extend(listed.iter().map(|name| imports.name(&format!("._rpc.{module}"), name)));
    }
    names.sort();
    let names = String::from_iter(names.iter().map(|name| format!("    {},\n", text::string(name))));
    format!("__all__ = [  # noqa: RUF022, RUF100\n{names}]\n")
}

fn tuple(items: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [only] => format!("({only},)"),
        items => format!("({})", items.join(", ")),
    }
}
