import { writeJson } from "../runtime/bigint.js";
import { ErrorCode, InvalidPayloadError, ProtocolError, RpcError } from "./errors.js";
import { errorReply } from "./messages.js";
import { isRecord, unchecked, type RequestId } from "./protocol.js";
import type { Settings } from "./settings.js";
import { exceeds, type Reply } from "./transport.js";

/** What a handler learns of a request besides its params. */
export interface RequestContext {
  /** The request's id. */
  readonly id: RequestId;
  /** Aborts when the caller cancels the request, or the connection ends. No answer is sent after that. */
  readonly signal: AbortSignal;
}

/** Answers one kind of request. To refuse, it throws an `RpcError`. */
export type Handler<Params, Result> = (
  params: Params,
  context: RequestContext,
) => Result | PromiseLike<Result>;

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

/** Passes the requests of one connection to their handlers, and makes the replies. */
export class Handlers {
  readonly #handlers: ReadonlyMap<string, Handler<unknown, unknown>>;
  readonly #open = new Map<unknown, OpenRequest>();
  readonly #settings: Settings;
  #onIdle: (() => void) | undefined;

  constructor(handlers: ReadonlyMap<string, Handler<unknown, unknown>>, settings: Settings) {
    this.#handlers = handlers;
    this.#settings = settings;
  }

  /** Serves a request. `reply` is called exactly once. */
  serve(id: RequestId, method: string, params: unknown, reply: Reply): void {
    const { protocol, maxOpenRequests } = this.#settings;
    const earlier = this.#open.get(id);
    if (earlier) {
      const isSame = earlier.method === method && writeJson([earlier.params]) === writeJson([params]);
      if (isSame) return reply();
      // The reply to the earlier request must not be mistaken for the reply to this one.
      this.withdraw(id, false);
    }
    const handler = this.#handlers.get(method);
    if (!handler && method === protocol.ping) return reply(JSON.stringify({ jsonrpc: "2.0", id, result: {} }));
    if (!handler) {
      const message = `the ${protocol.side} has no handler for \`${method}\``;
      // LSP and ACP let a receiver leave these unimplemented, so there is nothing to report.
      if (method.startsWith("$/")) return reply(JSON.stringify(errorReply(id, ErrorCode.methodNotFound, message)));
      return this.refuse(id, ErrorCode.methodNotFound, message, reply);
    }
    if (this.#open.size >= maxOpenRequests) {
      const message = `the ${protocol.side} already works on ${this.#open.size} requests (maxOpenRequests)`;
      return this.refuse(id, ErrorCode.internalError, message, reply);
    }
    this.#run(handler, new OpenRequest(id, method, params, reply));
  }

  /** Answers with an error. A client also reports it. A server does not, or any client could fill its log. */
  refuse(id: RequestId | bigint, code: number, message: string, reply: Reply, fault?: InvalidPayloadError): void {
    reply(writeJson(errorReply(id, code, message, fault && { path: fault.path })));
    if (this.#settings.peer === "server") this.#settings.report(fault ?? new ProtocolError(message));
  }

  /** Aborts the handler of a request that the peer no longer waits for. */
  withdraw(id: unknown, needsReply: boolean, reason?: Error): void {
    const request = this.#open.get(id);
    if (!request) return;
    const cancelled = new RpcError(ErrorCode.cancelled, "the request was cancelled");
    const frame = JSON.stringify(errorReply(request.id, cancelled.code, cancelled.message));
    this.#close(request, needsReply ? frame : undefined);
    request.abort(reason ?? cancelled);
  }

  /** Aborts every handler. */
  abortAll(reason: Error): void {
    for (const id of this.#open.keys()) this.withdraw(id, false, reason);
  }

  /** Calls `then` as soon as no request is open. */
  whenIdle(then: () => void): void {
    if (this.#open.size === 0) then();
    else this.#onIdle = then;
  }

  #run(handler: Handler<unknown, unknown>, request: OpenRequest): void {
    const { id, method, reply } = request;
    const { protocol, read, report } = this.#settings;
    let params: unknown;
    try {
      params = read(protocol.requests.get(method) ?? unchecked, method, "params", request.params);
    } catch (error) {
      const code = ErrorCode.invalidParams;
      if (error instanceof InvalidPayloadError) return this.refuse(id, code, error.message, reply, error);
      reply(JSON.stringify(errorReply(id, code, `invalid params of \`${method}\``)));
      return report(error);
    }
    this.#open.set(id, request);
    try {
      const result = handler(params, request);
      if (!isThenable(result)) return this.#succeed(request, result);
      Promise.resolve(result).then(
        (result) => this.#succeed(request, result),
        (error: unknown) => this.#fail(request, error),
      );
    } catch (error) {
      this.#fail(request, error);
    }
  }

  #succeed(request: OpenRequest, result: unknown): void {
    const { resultDefaults } = this.#settings.protocol;
    if (resultDefaults && isRecord(result)) result = { ...resultDefaults, ...result };
    this.#answer(request, { jsonrpc: "2.0", id: request.id, result: result ?? null });
  }

  #fail(request: OpenRequest, error: unknown): void {
    if (error instanceof RpcError) this.#answer(request, errorReply(request.id, error.code, error.message, error.data));
    else this.#crash(request, error);
  }

  #answer(request: OpenRequest, reply: object): void {
    if (this.#open.get(request.id) !== request) return;
    const { maxFrameBytes } = this.#settings;
    let frame: string;
    try {
      frame = writeJson(reply);
      if (exceeds(frame, maxFrameBytes)) {
        throw new ProtocolError(`the reply to \`${request.method}\` is larger than maxFrameBytes`);
      }
    } catch (error) {
      return this.#crash(request, error);
    }
    this.#close(request, frame);
  }

  /** The error's own message may contain what the peer should not see. */
  #crash(request: OpenRequest, error: unknown): void {
    if (this.#open.get(request.id) !== request) return;
    const message = `the ${this.#settings.protocol.side}'s handler failed`;
    this.#close(request, JSON.stringify(errorReply(request.id, ErrorCode.internalError, message)));
    this.#settings.report(error);
  }

  #close(request: OpenRequest, frame: string | undefined): void {
    this.#open.delete(request.id);
    request.reply(frame);
    if (this.#open.size === 0) this.#onIdle?.();
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === "function";
}
