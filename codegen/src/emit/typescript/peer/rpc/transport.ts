/** Opens a connection that carries frames as text. It calls `receiver` only after it has returned. */
export type Transport = (receiver: Receiver) => Link;

/** How a stream of bytes is cut into frames: one a line, or each after a `Content-Length` header. */
export type Framing = "lines" | "content-length";

/** One end of a connection. */
export type Side = "client" | "server";

/** Takes the reply to a frame, or nothing if it gets none. */
export type Reply = (frame?: string) => void;

/** What a transport delivers to. */
export interface Receiver {
  /** The size of the largest frame, so that a transport need not gather a larger one. */
  readonly maxFrameBytes: number;
  /** The protocol's framing, for a transport that carries bytes. By default, lines. */
  readonly framing?: Framing | undefined;
  /** Who is at the other end, for error messages. By default, the server. */
  readonly peer?: Side | undefined;
  /**
   * Takes one whole frame. A transport that has checked its size and parsed it passes the value too.
   * If `reply` is given, it is called exactly once, in place of `Link.send`.
   */
  frame(text: string, parsed?: unknown, reply?: Reply): void;
  /** Rejects the call with this id and no other. With no id, reports the error. */
  failed?(error: unknown, id?: unknown): void;
  /** Ends the connection, because a frame has grown past `maxFrameBytes`. */
  oversized(): void;
  /** Says that the peer sends no more but may still read. A server answers its open requests, and then ends. */
  finished?(reason: string): void;
  /** Ends the connection, once the frames so far are delivered. Only the first call counts. */
  closed(reason: string, cause?: unknown): void;
}

/** An opened transport. */
export interface Link {
  /** Resolves when the connection is made. Without it, that is at once. It never rejects: `closed` tells of a failure. */
  readonly opened?: Promise<void>;
  /** Whether it carries only replies, as the response to a plain HTTP request does. */
  readonly isReplyOnly?: boolean;
  /** Sends a frame, or queues it until the connection is ready. */
  send(text: string): void;
  /** About how many bytes have been sent and still wait in this process. */
  unsent?(): number;
  /** Stops reading for a while, or goes on. */
  pause?(isPaused: boolean): void;
  /** Learns that a call no longer waits. Gives true if the server will know that without a notification. */
  abandon?(id: number): boolean;
  /** Frees the connection. It is called once, whoever ended it. */
  close(): void | Promise<void>;
}

/** Makes a transport refuse to be opened again, as a client that reconnects would do. */
export function singleUse(what: string, transport: Transport): Transport {
  let isUsed = false;
  return (receiver) => {
    if (isUsed) {
      throw new TypeError(
        `${what} can be opened only once; to reconnect, make a new one each time: \`(receiver) => transport(..)(receiver)\``,
      );
    }
    isUsed = true;
    return transport(receiver);
  };
}

/** Whether `text` takes more than `maxBytes` in UTF-8. */
export function exceeds(text: string, maxBytes: number): boolean {
  // A UTF-16 unit takes one to three bytes, so the length alone nearly always tells.
  if (text.length * 3 <= maxBytes) return false;
  return text.length > maxBytes || new TextEncoder().encode(text).length > maxBytes;
}
