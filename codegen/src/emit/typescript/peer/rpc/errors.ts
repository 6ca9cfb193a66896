/** The error codes that JSON-RPC defines, and the usual one for a cancelled request. */
export const ErrorCode = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  cancelled: -32800,
} as const;

/** An error reply. A call rejects with the one that it gets, and a handler throws one to send its own. */
export class RpcError extends Error {
  override readonly name = "RpcError";
  /** One of {@link ErrorCode}, or a code of the protocol's own. */
  readonly code: number;
  /** Whatever else the reply says. */
  readonly data: unknown;
  /** The HTTP status of the reply, if that was an error too. */
  declare status?: number;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

/** A call got no reply in time. The other side may still have acted on it. */
export class TimeoutError extends Error {
  override readonly name = "TimeoutError";
  /** The method that was called. */
  readonly method: string;

  constructor(method: string, timeoutMs: number) {
    super(`no reply to \`${method}\` within ${timeoutMs} ms`);
    this.method = method;
  }
}

/** The connection has ended, or never began. The message says why. */
export class ClosedError extends Error {
  override readonly name = "ClosedError";
}

/** A message broke JSON-RPC or a limit, or a request found no handler. */
export class ProtocolError extends Error {
  override readonly name = "ProtocolError";
}

/** A known message came with a missing or wrongly typed member. */
export class InvalidPayloadError extends Error {
  override readonly name = "InvalidPayloadError";
  /** The message's method. */
  readonly method: string;
  /** The JSON pointer of the invalid value, from the params or the result. */
  readonly path: string;
  /** The params or the result, as they came. */
  readonly payload: unknown;

  constructor(method: string, part: "params" | "result", payload: unknown, cause: Error & { path: string }) {
    super(`invalid ${part} of \`${method}\`: ${cause.message}`, { cause });
    this.method = method;
    this.path = cause.path;
    this.payload = payload;
  }
}
