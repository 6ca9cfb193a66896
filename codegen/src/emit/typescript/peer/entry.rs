//! `client.ts` and `server.ts`, which offer only what the protocol has.

use std::collections::BTreeMap;

use super::Needs;
use crate::contract::{Channel, Contract, Side, StreamableHttp};
use crate::emit::typescript::exports::map_name;
use crate::emit::typescript::syntax::{marked, string};

/// What both entries export from the runtime.
const EXPORTS: &str = r#"export type { RequestOptions } from "./rpc/calls.js";
export * from "./rpc/errors.js";
export type { Handler, RequestContext } from "./rpc/handlers.js";
export type { Listener, WaitOptions } from "./rpc/listeners.js";
export type { IterateOptions } from "./rpc/peer.js";
export type { ConnectionState, StateListener } from "./rpc/session.js";
export type { Link, Receiver, Transport } from "./rpc/transport.js";
export { webSocket, type WebSocketLike, type WebSocketOptions } from "./rpc/websocket.js";
"#;

/// An entry that is being written.
struct Entry<'a> {
    contract: &'a Contract,
    side: Side,
    needs: Needs,
    imports: String,
}

pub fn file(contract: &Contract, side: Side, needs: Needs) -> String {
    let mut entry = Entry { contract, side, needs, imports: String::new() };
    entry.import("{ protocol }", &format!("{side}-protocol"));
    entry.import(
        "type { ClientNotifications, ClientRequests, ServerNotifications, ServerRequests }",
        "methods",
    );
    entry.import("{ Session }", "rpc/session");
    entry.import("type { Transport }", "rpc/transport");
    let methods = entry.methods();
    let (exports, body) = match side {
        Side::Client => entry.client(),
        Side::Server => entry.server(),
    };
    let errors = if needs >= Needs::Errors { entry.errors() } else { String::new() };
    marked(&format!("{}\n{EXPORTS}{exports}\n{methods}\n{body}{errors}", entry.imports))
}

impl Entry<'_> {
    fn import(&mut self, clause: &str, module: &str) {
        self.imports += &format!("import {clause} from \"./{module}.js\";\n");
    }

    /// Imports one value, and gives its name.
    fn value(&mut self, name: &'static str, module: &str) -> &'static str {
        self.import(&format!("{{ {name} }}"), module);
        name
    }

    /// The four maps of methods, as this side sees them.
    fn methods(&mut self) -> String {
        let (contract, side) = (self.contract, self.side);
        let extensions = contract.conventions.extension_prefix.as_ref().map(|prefix| {
            self.import("type { Extensions }", "rpc/protocol");
            format!(" & Extensions<{}>", string(prefix))
        });
        let mut has_either_form = false;
        let mut map = |sender: Side, is_request| {
            let channel = Channel::new(sender, is_request);
            let methods = contract.methods_of(channel);
            let either = methods.filter(|method| sender != side && contract.has_either_param_form(method));
            let either = Vec::from_iter(either.map(|method| string(&method.name))).join(" | ");
            has_either_form |= !either.is_empty();
            let name = map_name(channel);
            let map = if either.is_empty() { name } else { format!("ByName<{name}, {either}>") };
            map + extensions.as_deref().unwrap_or_default()
        };
        let text = format!(
            "interface Methods {{\n  requests: {};\n  notifications: {};\n  peerRequests: {};\n  \
             peerNotifications: {};\n}}\n",
            map(side, true),
            map(side, false),
            map(side.other(), true),
            map(side.other(), false)
        );
        if has_either_form {
            self.import("type { ByName }", "rpc/protocol");
        }
        text
    }

    fn connection(&mut self) -> &'static str {
        match (self.needs, self.side) {
            (Needs::Calls, _) => self.value("Connection", "rpc/connection"),
            (Needs::Subscriptions, Side::Client) => {
                self.value("ConnectionWithSubscriptions", "rpc/subscriptions")
            }
            _ => "errors.ConnectionWithErrors",
        }
    }

    /// The class of the client or the server, its type, and the cast that leads from one to the other.
    fn peer(&mut self, name: &str) -> (&'static str, String, String) {
        let class = match (self.needs, self.side) {
            (Needs::Subscriptions, Side::Client) => self.value("SubscribingClient", "rpc/subscribing-client"),
            (Needs::Subscriptions, Side::Server) => self.value("PublishingServer", "rpc/publishing-server"),
            _ => self.value("Peer", "rpc/peer"),
        };
        if self.contract.conventions.tasks.is_none() {
            return (class, format!("{class}<Methods>"), String::new());
        }
        self.import("type { TaskCalls }", "rpc/peer");
        (class, format!("TaskCalls<{name}Requests> & {class}<Methods>"), format!(" as {name}"))
    }

    fn client(&mut self) -> (String, String) {
        self.import("type { ClientOptions as Options }", "rpc/peer");
        self.import("{ settingsOf }", "rpc/settings");
        let (connection, (class, declared, cast)) = (self.connection(), self.peer("Client"));
        let mut exports = String::from(
            "export type { ReconnectOptions } from \"./rpc/session.js\";\n\
             export { HttpError, type HttpOptions } from \"./rpc/http.js\";\n",
        );
        if self.needs == Needs::Subscriptions {
            exports += "export type { ItemListener, Subscription, SubscriptionEnd } from \"./rpc/subscriptions.js\";\n\
                        export { SubscriptionError } from \"./rpc/subscriptions.js\";\n";
        }
        exports += &match &self.contract.conventions.streamable_http {
            None => "export { http } from \"./rpc/http.js\";\n".into(),
            Some(StreamableHttp::Sessions) => "export { http } from \"./rpc/http-sessions.js\";\n".into(),
            Some(StreamableHttp::Stateless { names }) => {
                let make = self.value("statelessHttp", "rpc/http-stateless");
                format!(
                    "\n/** MCP's Streamable HTTP, with no sessions. */\n\
                     export const http: ReturnType<typeof {make}> = /* @__PURE__ */ {make}({});\n",
                    pairs(names)
                )
            }
        };
        let body = format!(
            r#"/** A connection to a server of this protocol. */
export type Client = {declared};

/** A client's limits, where it reports to, and how it connects. */
export type ClientOptions = Options<Client, Methods>;

/**
 * Opens a transport, such as `http(url)` or `webSocket(url)`, or `childProcess(command)` from `node.js`.
 *
 * The client is ready at once: calls wait for the connection, and reject if it fails. Listeners and handlers
 * that are set before the next `await` miss nothing.
 */
export function createClient(transport: Transport, options: ClientOptions = {{}}): Client {{
  const {{ reconnect, handshake }} = options;
  const session = new Session(settingsOf(protocol, options), {connection}, transport, {{
    reconnect,
    handshake: handshake && ((connection): unknown => handshake(new {class}(session, connection){cast})),
  }});
  return new {class}(session){cast};
}}
"#
        );
        (exports, body)
    }

    fn server(&mut self) -> (String, String) {
        self.import("type { Received }", "rpc/peer");
        self.import("{ serveHttp, type FetchHandler, type FetchOptions }", "rpc/serve");
        self.import("{ settingsOf, type PeerOptions, type Settings }", "rpc/settings");
        let (connection, (class, declared, cast)) = (self.connection(), self.peer("Server"));
        let mut exports = String::from(
            "export { memory } from \"./rpc/memory.js\";\n\
             export type { FetchHandler, FetchOptions } from \"./rpc/serve.js\";\n",
        );
        if self.needs == Needs::Subscriptions {
            exports += "export type { SubscriptionHandler } from \"./rpc/publishing-server.js\";\n";
        }
        let (service, scope) = match &self.contract.conventions.streamable_http {
            None => (self.value("plainHttp", "rpc/serve").into(), "POST"),
            Some(StreamableHttp::Sessions) => {
                (self.value("sessionHttp", "rpc/serve-sessions").into(), "session")
            }
            Some(StreamableHttp::Stateless { names }) => (
                format!("{}({})", self.value("statelessService", "rpc/serve-stateless"), pairs(names)),
                "POST",
            ),
        };
        let body = format!(
            r#"/** The server's end of a connection to one client. */
export type Server = {declared};

/** A server's limits, and where it reports to. */
export type ServerOptions = PeerOptions<Received<Methods>>;

/**
 * Serves one client over a transport, such as `webSocket(socket)`, an end of `memory()`, or `stdio()` from `node.js`.
 *
 * Handlers and listeners that are set before the next `await` miss nothing.
 */
export function createServer(transport: Transport, options?: ServerOptions): Server {{
  return start(settingsOf(protocol, options), transport);
}}

/** Serves HTTP. Each {scope} gets a new server, and `setUp` gives it its handlers. */
export function fetchHandler(
  setUp: (server: Server, request: Request) => unknown,
  options: ServerOptions & FetchOptions = {{}},
): FetchHandler {{
  const settings = settingsOf(protocol, options);
  const open = (transport: Transport, request: Request): unknown => setUp(start(settings, transport), request);
  return serveHttp(open, {service}, options, settings);
}}

function start(settings: Settings<typeof protocol>, transport: Transport): Server {{
  return new {class}(new Session(settings, {connection}, transport)){cast};
}}
"#
        );
        (exports, body)
    }

    fn errors(&mut self) -> String {
        self.import("* as errors", "rpc/declared-errors");
        let (side, peer) = (self.side, self.side.other());
        let [sent, received] = [side, peer].map(|sender| map_name(Channel::new(sender, true)));
        format!(
            r#"
/** An error that a request of the {side} declares. Its `kind` or `code` tells the type of its `data`. */
export type ErrorOf<
  Method extends errors.Failing<{sent}> = errors.Failing<{sent}>,
  Kind extends errors.KindOf<{sent}, Method> = errors.KindOf<{sent}, Method>,
> = errors.ErrorOf<{sent}, Method, Kind>;

/**
 * Whether a call failed with a declared error: of any method, of this one, or of this method and kind.
 *
 * It is false for an `RpcError` that the method does not declare, or whose `data` does not fit.
 */
export const isErrorOf: errors.Guard<{sent}> = errors.isErrorOf as errors.Guard<{sent}>;

/** Makes an error that a request of the {peer} declares, for its handler to throw. */
export const declaredError: errors.Maker<{received}> = /* @__PURE__ */ errors.maker(protocol);
"#
        )
    }
}

/// A map as an array of its entries.
fn pairs(map: &BTreeMap<String, String>) -> String {
    let pair = |(key, value): (&String, &String)| format!("  [{}, {}],\n", string(key), string(value));
    format!("[\n{}]", String::from_iter(map.iter().map(pair)))
}
