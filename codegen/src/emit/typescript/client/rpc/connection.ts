import { Calls, errorOf, type RequestOptions } from "./calls.js";
import { ClosedError, ErrorCode, ProtocolError, RpcError } from "./errors.js";
import { Handlers, type Reply } from "./handlers.js";
import { Inbox } from "./inbox.js";
import { Listeners } from "./listeners.js";
import { isRecord, unchecked, type Protocol, type RequestId } from "./protocol.js";
import { exceeds, type Link, type Transport } from "./transport.js";

/** A client's limits, and where it reports to. */
export interface ClientOptions {
  /** How long a call waits for its reply. By default, as long as the connection lasts. */
  timeoutMs?: number | undefined;
  /** The size of the largest frame, either way: 128 MiB by default. A larger one from the server ends the connection. */
  maxFrameBytes?: number | undefined;
  /** How many server requests may wait for their handlers: 4,096 by default. More get an error reply. */
  maxOpenRequests?: number | undefined;
  /** Called with each error that no call can reject with. It must not throw. By default `console.error`. */
  onError?: ((error: unknown) => void) | undefined;
  /** Called with each notification whose method the protocol does not have, unless it has a listener. */
  onUnknownNotification?: ((method: string, params: unknown) => void) | undefined;
}

/** A message of the client. */
interface Outgoing {
  readonly jsonrpc: "2.0";
  readonly id?: number;
  readonly method: string;
  readonly params: unknown;
}

/** A call that its transport could not carry. It waits in line with the frames. */
class Failure {
  readonly id: unknown;
  readonly error: unknown;

  constructor(id: unknown, error: unknown) {
    this.id = id;
    this.error = error;
  }
}

/** Untyped JSON-RPC over one transport. It routes incoming frames, and fails all pending work when it ends. */
export class Connection {
  readonly handlers: Handlers;
  readonly listeners: Listeners;
  readonly closed: Promise<ClosedError>;
  readonly #protocol: Protocol;
  readonly #timeoutMs: number | undefined;
  readonly #maxFrameBytes: number;
  readonly #report: (error: unknown) => void;
  readonly #calls = new Calls();
  readonly #inbox = new Inbox<unknown>(isReply, (frame) => this.#deliver(frame));
  readonly #link: Link;
  readonly #reply: Reply = (frame) => {
    if (frame !== undefined && !this.#ended) this.#link.send(frame);
  };
  #resolveClosed!: (error: ClosedError | Promise<ClosedError>) => void;
  #ended: ClosedError | undefined;
  #lastId = 0;
  /** The messages of the batch that is being gathered. */
  #batch: { id: number | undefined; text: string }[] | undefined;

  constructor(protocol: Protocol, transport: Transport, options: ClientOptions = {}) {
    const { maxFrameBytes = 128 * 1024 * 1024, maxOpenRequests = 4096 } = options;
    const report = options.onError ?? ((error) => console.error(error));
    this.#protocol = protocol;
    this.#timeoutMs = options.timeoutMs;
    this.#maxFrameBytes = maxFrameBytes;
    this.#report = report;
    this.handlers = new Handlers({
      parsers: protocol.serverRequests,
      ping: protocol.ping,
      maxFrameBytes,
      maxOpenRequests,
      report,
    });
    this.listeners = new Listeners({
      parsers: protocol.serverNotifications,
      onUnknown: options.onUnknownNotification,
      onResumed: () => this.#inbox.resumed(),
      report,
    });
    this.closed = new Promise((resolve) => (this.#resolveClosed = resolve));
    this.#link = transport({
      maxFrameBytes,
      framing: protocol.framing,
      frame: (text, parsed) => (isRecord(parsed) ? this.#inbox.push(parsed) : this.#receive(text)),
      failed: (error, id) => (id === undefined ? report(error) : this.#inbox.push(new Failure(id, error))),
      oversized: () => this.#oversized(),
      closed: (reason, cause) =>
        this.#inbox.push(new ClosedError(reason, cause === undefined ? {} : { cause })),
    });
  }

  /** Sends a request, and waits for its reply. */
  request(method: string, params: unknown, options?: RequestOptions): Promise<unknown> {
    const { signal, timeoutMs = this.#timeoutMs } = options ?? {};
    const id = ++this.#lastId;
    try {
      signal?.throwIfAborted();
      const text = this.#encode({ jsonrpc: "2.0", id, method, params });
      const { results, taskMember, taskResults } = this.#protocol;
      const isTask = taskMember !== undefined && isRecord(params) && params[taskMember] != null;
      const parseTask = isTask ? taskResults?.get(method) : undefined;
      const parse = parseTask ?? results.get(method) ?? unchecked;
      const onAbandoned = (): void => {
        // A task is cancelled by a request of its own.
        if (!this.#link.abandon?.(id) && !parseTask) this.#cancel(id, method);
      };
      const reply = this.#calls.expect(id, method, parse, { signal, timeoutMs }, onAbandoned);
      this.#send(text, id);
      return reply;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Sends a notification. */
  notify(method: string, params: unknown): void {
    this.#send(this.#encode({ jsonrpc: "2.0", method, params }));
  }

  /** Sends as one frame the messages that `add` sends before it returns. */
  batch<Result>(add: () => Result): Result {
    if (this.#batch || this.#protocol.noBatches) return add();
    const batch: { id: number | undefined; text: string }[] = (this.#batch = []);
    try {
      return add();
    } finally {
      this.#batch = undefined;
      const text = `[${batch.map((message) => message.text).join(",")}]`;
      if (exceeds(text, this.#maxFrameBytes)) {
        const error = new ProtocolError(
          `the batch is larger than ${this.#maxFrameBytes} bytes (maxFrameBytes)`,
        );
        for (const { id } of batch) this.#calls.reject(id, error);
        if (batch.some(({ id }) => id === undefined)) this.#report(error);
      } else if (batch.length > 0 && !this.#ended) this.#link.send(text);
    }
  }

  /** Rejects everything that is pending, and closes the transport. Only the first call counts. */
  end(error: ClosedError): void {
    if (this.#ended) return;
    this.#ended = error;
    this.#calls.rejectAll(error);
    this.listeners.end(error);
    this.handlers.abortAll(error);
    const free = async (): Promise<void> => this.#link.close();
    this.#resolveClosed(
      free()
        .catch(this.#report)
        .then(() => error),
    );
  }

  #encode(frame: Outgoing): string {
    if (this.#ended) throw this.#ended;
    const text = JSON.stringify(frame);
    if (exceeds(text, this.#maxFrameBytes)) {
      throw new ProtocolError(
        `\`${frame.method}\` is larger than ${this.#maxFrameBytes} bytes (maxFrameBytes)`,
      );
    }
    return text;
  }

  #send(text: string, id?: number): void {
    if (this.#batch) this.#batch.push({ id, text });
    else this.#link.send(text);
  }

  #cancel(id: number, method: string): void {
    const cancellation = this.#protocol.clientCancellation;
    if (!cancellation || cancellation.isManual || cancellation.except?.includes(method)) return;
    this.notify(cancellation.method, { [cancellation.member]: id });
  }

  // Skipping the frame instead could leave a call waiting for ever.
  #oversized(): void {
    this.#inbox.push(
      new ClosedError(`the server sent a frame of over ${this.#maxFrameBytes} bytes (maxFrameBytes)`),
    );
  }

  #receive(text: string): void {
    if (this.#ended) return;
    if (exceeds(text, this.#maxFrameBytes)) return this.#oversized();
    let frame: unknown;
    try {
      frame = JSON.parse(text);
    } catch (cause) {
      const start = JSON.stringify(text.slice(0, 200));
      return this.#report(new ProtocolError(`the server sent a frame that is not JSON: ${start}`, { cause }));
    }
    this.#inbox.push(frame);
  }

  #deliver(frame: unknown): void {
    try {
      if (frame instanceof ClosedError) this.end(frame);
      else if (frame instanceof Failure) this.#calls.reject(frame.id, frame.error);
      else if (Array.isArray(frame) && frame.length > 0) this.#deliverBatch(frame);
      else this.#route(frame, this.#reply);
    } catch (error) {
      this.#report(error);
    }
  }

  /** The requests of a batch are answered together, in one array. */
  #deliverBatch(batch: unknown[]): void {
    const replies: string[] = [];
    let unanswered = batch.filter(isRequest).length;
    const gather: Reply = (frame) => {
      if (frame !== undefined) replies.push(frame);
      if (--unanswered === 0 && replies.length > 0) this.#reply(`[${replies.join(",")}]`);
    };
    for (const message of batch) this.#route(message, gather);
  }

  #route(message: unknown, reply: Reply): void {
    if (this.#ended) return;
    if (isRequest(message)) this.#onRequest(message, reply);
    else if (isReply(message)) this.#onReply(message);
    else if (isRecord(message) && typeof message["method"] === "string") {
      this.onNotification(message["method"], message["params"]);
    } else
      this.#report(new ProtocolError("the server sent a frame that is not JSON-RPC", { cause: message }));
  }

  #onRequest({ id, method, params }: Record<string, unknown>, reply: Reply): void {
    if (!isId(id)) {
      const message = "a request's id must be a string, or a number within ±(2^53 - 1)";
      this.handlers.refuse(null, ErrorCode.invalidRequest, message, reply);
    } else if (typeof method !== "string") {
      this.handlers.refuse(id, ErrorCode.invalidRequest, "a request's method must be a string", reply);
    } else this.handlers.serve(id, method, params, reply);
  }

  #onReply(reply: Record<string, unknown>): void {
    if (this.#calls.settle(reply)) return this.#inbox.resumed();
    const { id, error } = reply;
    // A late reply to an abandoned call is not an error.
    if (typeof id === "number" && id >= 1 && id <= this.#lastId) return;
    const message = `the server replied to request ${JSON.stringify(id)}, which the client never sent`;
    this.#report(id == null && error != null ? errorOf(error) : new ProtocolError(message, { cause: reply }));
  }

  protected onNotification(method: string, params: unknown): void {
    const cancellation = this.#protocol.serverCancellation;
    if (method === cancellation?.method && isRecord(params)) {
      const id = params[cancellation.member];
      if (cancellation.revokes === undefined) this.handlers.withdraw(id, cancellation.needsReply);
      else if (this.#calls.methodOf(id) === cancellation.revokes) {
        this.#calls.reject(id, new RpcError(ErrorCode.cancelled, "the server cancelled the request", params));
        this.#link.abandon?.(id as number);
      }
    }
    this.listeners.deliver(method, params);
  }
}

function isRequest(message: unknown): message is { id: unknown; method: unknown } {
  return isRecord(message) && message["id"] !== undefined && message["method"] !== undefined;
}

/** An error may have no id, if it is about a frame that could not be read. */
function isReply(message: unknown): message is { id?: unknown } {
  if (!isRecord(message) || message["method"] !== undefined) return false;
  return message["id"] !== undefined || message["error"] != null;
}

/** `JSON.parse` rounds a larger number, and a reply to that could answer another request. */
function isId(id: unknown): id is RequestId {
  return typeof id === "number"
    ? Math.abs(id) <= Number.MAX_SAFE_INTEGER
    : typeof id === "string" || id === null;
}
