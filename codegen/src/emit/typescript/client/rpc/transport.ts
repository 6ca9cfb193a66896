/** Opens a connection that carries frames as text. It calls `receiver` only after it has returned. */
export type Transport = (receiver: Receiver) => Link;

/** How a stream of bytes is cut into frames: one a line, or each after a `Content-Length` header. */
export type Framing = "lines" | "content-length";

/** The client's end of a transport. */
export interface Receiver {
  /** The size of the largest frame, so that a transport need not gather a larger one. */
  readonly maxFrameBytes: number;
  /** The protocol's framing, for a transport that carries bytes. By default, lines. */
  readonly framing?: Framing | undefined;
  /** Takes one whole frame. A transport that has checked its size and parsed it passes the value too. */
  frame(text: string, parsed?: unknown): void;
  /** Rejects the call with this id and no other. With no id, reports the error. */
  failed?(error: unknown, id?: unknown): void;
  /** Ends the connection, because a frame has grown past `maxFrameBytes`. */
  oversized(): void;
  /** Ends the connection, once the frames so far are delivered. Only the first call counts. */
  closed(reason: string, cause?: unknown): void;
}

/** An opened transport. */
export interface Link {
  /** Sends a frame, or queues it until the connection is ready. */
  send(text: string): void;
  /** Learns that a call no longer waits. Gives true if the server will know that without a notification. */
  abandon?(id: number): boolean;
  /** Frees the connection. It is called once, whoever ended it. */
  close(): void | Promise<void>;
}

/** Whether `text` takes more than `maxBytes` in UTF-8. */
export function exceeds(text: string, maxBytes: number): boolean {
  // A UTF-16 unit takes one to three bytes, so the length alone nearly always tells.
  if (text.length * 3 <= maxBytes) return false;
  return text.length > maxBytes || new TextEncoder().encode(text).length > maxBytes;
}
