import { protocol } from "./client-protocol.js";
import type { ClientNotifications, ClientRequests, ServerNotifications, ServerRequests } from "./methods.js";
import type { ClientOptions } from "./rpc/connection.js";
import type { Transport } from "./rpc/transport.js";
import { TypedClient } from "./rpc/typed-client.js";

export type { RequestOptions } from "./rpc/calls.js";
export type { ClientOptions } from "./rpc/connection.js";
export * from "./rpc/errors.js";
export type { Handler, RequestContext } from "./rpc/handlers.js";
export type { Listener, WaitOptions } from "./rpc/listeners.js";
export type { Link, Receiver, Transport } from "./rpc/transport.js";
export { webSocket, type WebSocketLike, type WebSocketOptions } from "./rpc/websocket.js";

/** A connection to a server of this protocol. */
export type Client = TypedClient<{
  clientRequests: ClientRequests;
  clientNotifications: ClientNotifications;
  serverRequests: ServerRequests;
  serverNotifications: ServerNotifications;
}>;

/**
 * Opens a transport, such as `webSocket(url)`, or `childProcess(command)` from `node.js`.
 *
 * The client is ready at once: calls wait for the connection, and reject if it fails. Listeners and handlers
 * that are set before the next `await` miss nothing.
 */
export function createClient(transport: Transport, options?: ClientOptions): Client {
  return new TypedClient(protocol, transport, options);
}
