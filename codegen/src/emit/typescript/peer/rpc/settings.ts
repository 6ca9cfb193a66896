import { payloadReader, type ReadPayload, type Relaxations } from "./payloads.js";
import type { Protocol } from "./protocol.js";
import type { Side } from "./transport.js";

/** The limits of a client or a server, and where it reports to. */
export interface PeerOptions<Method extends string = string> {
  /** How long a call waits for its reply. By default, as long as the connection lasts. */
  timeoutMs?: number | undefined;
  /** The size of the largest frame, either way: 128 MiB by default. Receiving a larger one ends the connection. */
  maxFrameBytes?: number | undefined;
  /** How many requests may wait for their handlers: 4,096 by default. More get an error reply. */
  maxOpenRequests?: number | undefined;
  /** How far a reader of notifications may fall behind: 64 MiB by default. */
  maxBacklogBytes?: number | undefined;
  /** Whether an unknown member, enum value or variant is delivered. By default it is to a client, and not to a server. */
  lenient?: boolean | undefined;
  /** By method, what to deliver unchecked: the whole payload (`true`), or the members at some JSON pointers. */
  relax?: Relaxations<Method> | undefined;
  /** Called with each error that no call can reject with. It must not throw. By default `console.error`. */
  onError?: ((error: unknown) => void) | undefined;
  /** Called with each notification whose method the protocol does not have, unless it has a listener. */
  onUnknownNotification?: ((method: string, params: unknown) => void) | undefined;
}

/** A protocol and its options, with the defaults filled in. */
export interface Settings<Of extends Protocol = Protocol> {
  readonly protocol: Of;
  /** The side that is not `protocol.side`. */
  readonly peer: Side;
  readonly timeoutMs: number | undefined;
  readonly maxFrameBytes: number;
  readonly maxOpenRequests: number;
  readonly maxBacklogBytes: number;
  readonly read: ReadPayload;
  readonly report: (error: unknown) => void;
  readonly onUnknownNotification: ((method: string, params: unknown) => void) | undefined;
}

/** A mebibyte, in bytes. */
export const MIB: number = 1024 * 1024;

/** Fills in the defaults. */
export function settingsOf<Of extends Protocol>(protocol: Of, options: PeerOptions = {}): Settings<Of> {
  const isClient = protocol.side === "client";
  return {
    protocol,
    peer: isClient ? "server" : "client",
    timeoutMs: options.timeoutMs,
    maxFrameBytes: options.maxFrameBytes ?? 128 * MIB,
    maxOpenRequests: options.maxOpenRequests ?? 4096,
    maxBacklogBytes: options.maxBacklogBytes ?? 64 * MIB,
    read: payloadReader(options.lenient ?? isClient, options.relax),
    report: options.onError ?? ((error) => console.error(error)),
    onUnknownNotification: options.onUnknownNotification,
  };
}
