import { ErrorCode, InvalidPayloadError, ProtocolError, RpcError } from "./errors.js";
import { read, unchecked, type Parser, type RequestId } from "./protocol.js";
import { exceeds } from "./transport.js";

/** What a handler learns of a request besides its params. */
export interface RequestContext {
  /** The request's id. */
  readonly id: RequestId;
  /** Aborts when the server cancels the request, or the connection ends. No answer is sent after that. */
  readonly signal: AbortSignal;
}

/** Answers one kind of server request. To refuse, it throws an `RpcError`. */
export type Handler<Params, Result> = (
  params: Params,
  context: RequestContext,
) => Result | PromiseLike<Result>;

/** Takes a request's reply as a frame, or nothing if it gets none. */
export type Reply = (frame?: string) => void;

interface Settings {
  readonly parsers: ReadonlyMap<string, Parser>;
  readonly ping: string | undefined;
  readonly maxFrameBytes: number;
  readonly maxOpenRequests: number;
  readonly report: (error: unknown) => void;
}

/** A request that a handler works on. Its controller is costly, so it is made on demand. */
class OpenRequest {
  readonly id: RequestId;
  readonly method: string;
  readonly params: unknown;
  readonly reply: Reply;
  #controller: AbortController | undefined;

  constructor(id: RequestId, method: string, params: unknown, reply: Reply) {
    this.id = id;
    this.method = method;
    this.params = params;
    this.reply = reply;
  }

  get signal(): AbortSignal {
    return (this.#controller ??= new AbortController()).signal;
  }

  abort(reason: Error): void {
    (this.#controller ??= new AbortController()).abort(reason);
  }
}

/** Passes the server's requests to their handlers, and makes the replies. */
export class Handlers {
  readonly #handlers = new Map<string, Handler<unknown, unknown>>();
  readonly #open = new Map<unknown, OpenRequest>();
  readonly #settings: Settings;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Sets a method's handler, and gives the function that removes it. */
  set(method: string, handler: Handler<unknown, unknown>): () => void {
    this.#handlers.set(method, handler);
    return () => {
      if (this.#handlers.get(method) === handler) this.#handlers.delete(method);
    };
  }

  /** Serves a request. `reply` is called exactly once. */
  serve(id: RequestId, method: string, params: unknown, reply: Reply): void {
    const earlier = this.#open.get(id);
    if (earlier) {
      if (earlier.method === method && JSON.stringify(earlier.params) === JSON.stringify(params))
        return reply();
      // The reply to the earlier request must not be mistaken for the reply to this one.
      this.withdraw(id, false);
    }
    const handler = this.#handlers.get(method);
    if (!handler && method === this.#settings.ping)
      return reply(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
    if (!handler) {
      const message = `the client has no handler for \`${method}\``;
      // LSP and ACP let a receiver leave these unimplemented, so there is nothing to report.
      if (method.startsWith("$/")) return reply(errorFrame(id, new RpcError(ErrorCode.methodNotFound, message)));
      return this.refuse(id, ErrorCode.methodNotFound, message, reply);
    }
    if (this.#open.size >= this.#settings.maxOpenRequests) {
      const message = `the client already works on ${this.#open.size} requests (maxOpenRequests)`;
      return this.refuse(id, ErrorCode.internalError, message, reply);
    }
    void this.#run(handler, new OpenRequest(id, method, params, reply));
  }

  /** Answers with an error, and reports it. */
  refuse(id: RequestId, code: number, message: string, reply: Reply): void {
    reply(errorFrame(id, new RpcError(code, message)));
    this.#settings.report(new ProtocolError(message));
  }

  /** Aborts the handler of a request that the server no longer waits for. */
  withdraw(id: unknown, needsReply: boolean, reason?: Error): void {
    const request = this.#open.get(id);
    if (!request) return;
    const cancelled = new RpcError(ErrorCode.cancelled, "the request was cancelled");
    this.#open.delete(id);
    request.reply(needsReply ? errorFrame(request.id, cancelled) : undefined);
    request.abort(reason ?? cancelled);
  }

  /** Aborts every handler. */
  abortAll(reason: Error): void {
    for (const id of this.#open.keys()) this.withdraw(id, false, reason);
  }

  async #run(handler: Handler<unknown, unknown>, request: OpenRequest): Promise<void> {
    const { id, method } = request;
    let params: unknown;
    try {
      params = read(this.#settings.parsers.get(method) ?? unchecked, method, "params", request.params);
    } catch (error) {
      const message =
        error instanceof InvalidPayloadError ? error.message : `invalid params of \`${method}\``;
      request.reply(errorFrame(id, new RpcError(ErrorCode.invalidParams, message)));
      return this.#settings.report(error);
    }
    this.#open.set(id, request);
    try {
      const result = await handler(params, request);
      this.#answer(request, JSON.stringify({ jsonrpc: "2.0", id, result: result ?? null }));
    } catch (error) {
      this.#fail(request, error);
    }
  }

  #answer(request: OpenRequest, frame: string): void {
    if (this.#open.get(request.id) !== request) return;
    if (exceeds(frame, this.#settings.maxFrameBytes)) {
      throw new ProtocolError(`the reply to \`${request.method}\` is larger than maxFrameBytes`);
    }
    this.#open.delete(request.id);
    request.reply(frame);
  }

  #fail(request: OpenRequest, error: unknown): void {
    if (this.#open.get(request.id) !== request) return;
    try {
      if (!(error instanceof RpcError)) throw error;
      this.#answer(request, errorFrame(request.id, error));
    } catch (fault) {
      // The error's own message may contain what the server should not see.
      this.#open.delete(request.id);
      request.reply(
        errorFrame(request.id, new RpcError(ErrorCode.internalError, "the client's handler failed")),
      );
      this.#settings.report(fault);
    }
  }
}

function errorFrame(id: RequestId, { code, message, data }: RpcError): string {
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code, message, data } });
}
