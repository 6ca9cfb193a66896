//! `client.ts`, which offers only what the protocol has.

use super::Needs;
use crate::contract::{Conventions, StreamableHttp};
use crate::emit::typescript::syntax::{marked, string};

const FOR_CALLS: &str = r#"import { Connection, type ClientOptions } from "./rpc/connection.js";
import { TypedClient } from "./rpc/typed-client.js";
"#;

const FOR_ERRORS: &str = r#"import type { ClientOptions } from "./rpc/connection.js";
import * as errors from "./rpc/declared-errors.js";
import { TypedClient } from "./rpc/typed-client.js";
"#;

const FOR_SUBSCRIPTIONS: &str = r#"import type { ClientOptions } from "./rpc/connection.js";
import * as errors from "./rpc/declared-errors.js";
import { SubscribingClient } from "./rpc/subscribing-client.js";
import { ConnectionWithSubscriptions } from "./rpc/subscriptions.js";
"#;

const SUBSCRIPTION_EXPORTS: &str =
    "export type { ItemListener, Subscription, SubscriptionEnd } from \"./rpc/subscriptions.js\";\n";

const ERROR_EXPORTS: &str = r#"
/** An error that a request of the client declares. Its `kind` or `code` tells the type of its `data`. */
export type ErrorOf<
  Method extends errors.Failing<ClientRequests> = errors.Failing<ClientRequests>,
  Kind extends errors.KindOf<ClientRequests, Method> = errors.KindOf<ClientRequests, Method>,
> = errors.ErrorOf<ClientRequests, Method, Kind>;

/**
 * Whether a call failed with a declared error: of any method, of this one, or of this method and kind.
 *
 * It is false for an `RpcError` that the method does not declare, or whose `data` does not fit.
 */
export const isErrorOf: errors.Guard<ClientRequests> = errors.isErrorOf as errors.Guard<ClientRequests>;

/** Makes an error that a request of the server declares, for its handler to throw. */
export const declaredError: errors.Maker<ServerRequests> = /* @__PURE__ */ errors.maker(protocol);
"#;

pub fn file(needs: Needs, conventions: &Conventions) -> String {
    let (imports, client, connection) = match needs {
        Needs::Calls => (FOR_CALLS, "TypedClient", "Connection"),
        Needs::Errors => (FOR_ERRORS, "TypedClient", "errors.ConnectionWithErrors"),
        Needs::Subscriptions => (FOR_SUBSCRIPTIONS, "SubscribingClient", "ConnectionWithSubscriptions"),
    };
    let subscriptions = if needs == Needs::Subscriptions { SUBSCRIPTION_EXPORTS } else { "" };
    let errors = if needs >= Needs::Errors { ERROR_EXPORTS } else { "" };
    let mut imports = imports.to_owned();
    let http = match &conventions.streamable_http {
        None => "export { http } from \"./rpc/http.js\";\n".into(),
        Some(StreamableHttp::Sessions) => "export { http } from \"./rpc/http-sessions.js\";\n".into(),
        Some(StreamableHttp::Stateless { names }) => {
            imports += "import { statelessHttp } from \"./rpc/http-stateless.js\";\n";
            let entry = |(method, member): (&String, &String)| {
                format!("  [{}, {}],\n", string(method), string(member))
            };
            format!(
                "\n/** MCP's Streamable HTTP, with no sessions. */\n\
                 export const http: ReturnType<typeof statelessHttp> = /* @__PURE__ */ statelessHttp([\n{}]);\n",
                String::from_iter(names.iter().map(entry))
            )
        }
    };
    let (mut tasks, mut cast, mut extensions) = ("", "", String::new());
    if conventions.tasks.is_some() {
        imports += "import type { TaskCalls } from \"./rpc/typed-client.js\";\n";
        (tasks, cast) = ("TaskCalls<ClientRequests> & ", " as Client");
    }
    if let Some(prefix) = &conventions.extension_prefix {
        imports += "import type { Extensions } from \"./rpc/protocol.js\";\n";
        extensions = format!(" & Extensions<{}>", string(prefix));
    }
    marked(&format!(
        r#"import {{ protocol }} from "./client-protocol.js";
import type {{ ClientNotifications, ClientRequests, ServerNotifications, ServerRequests }} from "./methods.js";
import type {{ Transport }} from "./rpc/transport.js";
{imports}
export type {{ RequestOptions }} from "./rpc/calls.js";
export type {{ ClientOptions }} from "./rpc/connection.js";
export * from "./rpc/errors.js";
export type {{ Handler, RequestContext }} from "./rpc/handlers.js";
export {{ HttpError, type HttpOptions }} from "./rpc/http.js";
export type {{ Listener, WaitOptions }} from "./rpc/listeners.js";
{subscriptions}export type {{ Link, Receiver, Transport }} from "./rpc/transport.js";
export {{ webSocket, type WebSocketLike, type WebSocketOptions }} from "./rpc/websocket.js";
{http}
/** A connection to a server of this protocol. */
export type Client = {tasks}{client}<{{
  clientRequests: ClientRequests{extensions};
  clientNotifications: ClientNotifications{extensions};
  serverRequests: ServerRequests{extensions};
  serverNotifications: ServerNotifications{extensions};
}}>;

/**
 * Opens a transport, such as `http(url)` or `webSocket(url)`, or `childProcess(command)` from `node.js`.
 *
 * The client is ready at once: calls wait for the connection, and reject if it fails. Listeners and handlers
 * that are set before the next `await` miss nothing.
 */
export function createClient(transport: Transport, options?: ClientOptions): Client {{
  return new {client}(new {connection}(protocol, transport, options)){cast};
}}
{errors}"#
    ))
}
