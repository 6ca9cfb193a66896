import { reread, writeJson } from "../runtime/bigint.js";
import { Calls, errorOf, type RequestOptions } from "./calls.js";
import { ClosedError, ErrorCode, ProtocolError, RpcError } from "./errors.js";
import { Handlers, type Handler } from "./handlers.js";
import { Inbox } from "./inbox.js";
import type { Listeners } from "./listeners.js";
import { gatherer, isId, isReply, isRequest } from "./messages.js";
import { Outbox } from "./outbox.js";
import { isRecord, unchecked, type Protocol } from "./protocol.js";
import type { Settings } from "./settings.js";
import { exceeds, type Link, type Reply, type Transport } from "./transport.js";

/** What a connection gets from its session, and so shares with the connections before and after it. */
export interface Owner<Of extends Protocol = Protocol> {
  readonly settings: Settings<Of>;
  readonly listeners: Listeners;
  readonly handlers: Map<string, Handler<unknown, unknown>>;
  /** Whether its user has closed it. */
  readonly isClosing: boolean;
  /** Called once, as the connection ends. */
  onEnd(error: ClosedError): void;
}

/** A frame, or something that the transport has said and that waits in line with the frames. */
type Incoming = { readonly frame: unknown; readonly size: number; readonly reply: Reply } | (() => void);

/** How long a server works on its open requests after its input has ended. */
const FINISHING_MS = 1000;

/** Untyped JSON-RPC over one link, for either side. It routes incoming frames, and fails all pending work when it ends. */
export class Connection<Of extends Protocol = Protocol> {
  readonly link: Link;
  readonly outbox: Outbox;
  /** Says why it ended, once its link is freed. */
  readonly closed: Promise<ClosedError>;
  protected readonly owner: Owner<Of>;
  readonly #settings: Settings<Of>;
  readonly #handlers: Handlers;
  readonly #calls: Calls;
  readonly #inbox = new Inbox<Incoming>(
    (incoming) => typeof incoming === "object" && isReply(incoming.frame),
    (incoming) => this.#deliver(incoming),
  );
  readonly #reply: Reply = (frame) => {
    if (frame !== undefined) this.outbox.write(frame);
  };
  #resolveClosed!: (error: Promise<ClosedError>) => void;
  #ended: ClosedError | undefined;
  #lastId = 0;

  constructor(owner: Owner<Of>, transport: Transport) {
    const { protocol, peer, maxFrameBytes, read, report } = owner.settings;
    this.owner = owner;
    this.#settings = owner.settings;
    this.#handlers = new Handlers(owner.handlers, owner.settings);
    this.#calls = new Calls(read);
    this.closed = new Promise((resolve) => (this.#resolveClosed = resolve));
    this.link = transport({
      maxFrameBytes,
      framing: protocol.framing,
      peer,
      frame: (text, parsed, reply = this.#reply) => this.#receive(text, parsed, reply),
      failed: (error, id) => (id === undefined ? report(error) : this.#inbox.push(() => this.#calls.reject(id, error))),
      oversized: () => this.#oversized(),
      finished: (reason) => this.#inbox.push(() => this.#finish(new ClosedError(reason))),
      closed: (reason, cause) =>
        this.#inbox.push(() => this.end(new ClosedError(reason, cause === undefined ? {} : { cause }))),
    });
    this.outbox = new Outbox(this.link, owner.settings, {
      refuse: (id, error) => (id === undefined ? report(error) : this.#calls.reject(id, error)),
      end: (error) => this.end(error),
    });
    owner.listeners.throttle.attach(this.link);
  }

  /** Why it ended, if it has. */
  get ended(): ClosedError | undefined {
    return this.#ended;
  }

  /** Sends a request, and waits for its reply. */
  request(method: string, params: unknown, options?: RequestOptions): Promise<unknown> {
    const { signal, timeoutMs = this.#settings.timeoutMs } = options ?? {};
    const id = ++this.#lastId;
    try {
      signal?.throwIfAborted();
      const text = this.outbox.encode({ jsonrpc: "2.0", id, method, params });
      const { results, taskMember, taskResults } = this.#settings.protocol;
      const isTask = taskMember !== undefined && isRecord(params) && params[taskMember] != null;
      const parseTask = isTask ? taskResults?.get(method) : undefined;
      const parse = parseTask ?? results.get(method) ?? unchecked;
      const onAbandoned = (): void => {
        // A task is cancelled by a request of its own.
        if (!this.link.abandon?.(id) && !parseTask) this.#cancel(id, method);
      };
      const reply = this.#calls.expect(id, method, parse, { signal, timeoutMs }, onAbandoned);
      this.outbox.send(text, id);
      return this.owner.listeners.throttle.letThrough(reply);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Sends a notification. */
  notify(method: string, params: unknown): void {
    this.outbox.send(this.outbox.encode({ jsonrpc: "2.0", method, params }));
    const { cancellation } = this.#settings.protocol;
    if (method === cancellation?.method && cancellation.revokes !== undefined && isRecord(params)) {
      this.#handlers.withdraw(params[cancellation.member], false);
    }
  }

  /** Rejects everything that is pending, and closes the transport. Only the first call counts. */
  end(error: ClosedError): void {
    if (this.#ended) return;
    this.#ended = error;
    this.outbox.close(error);
    this.owner.listeners.throttle.attach(undefined);
    this.#calls.rejectAll(error);
    const free = async (): Promise<void> => this.link.close();
    this.#resolveClosed(
      free()
        .catch(this.#settings.report)
        .then(() => error),
    );
    this.owner.onEnd(error);
    this.#handlers.abortAll(error);
  }

  /** A client that pipes in its requests and then ends its output still gets the replies. */
  #finish(error: ClosedError): void {
    if (this.#settings.peer === "server") return this.end(error);
    this.#calls.rejectAll(error);
    const timer = setTimeout(() => this.end(error), FINISHING_MS);
    this.#handlers.whenIdle(() => {
      clearTimeout(timer);
      this.end(error);
    });
  }

  #cancel(id: number, method: string): void {
    const { cancellation: rule } = this.#settings.protocol;
    if (!rule || rule.isManual || rule.revokes !== undefined || rule.except?.includes(method)) return;
    this.notify(rule.method, { [rule.member]: id });
  }

  // Skipping the frame instead could leave a call waiting for ever.
  #oversized(): void {
    const { peer, maxFrameBytes } = this.#settings;
    const error = new ClosedError(`the ${peer} sent a frame of over ${maxFrameBytes} bytes (maxFrameBytes)`);
    this.#inbox.push(() => this.end(error));
  }

  #receive(text: string, frame: unknown, reply: Reply): void {
    if (this.#ended) return reply();
    const { maxFrameBytes } = this.#settings;
    const isParsed = isRecord(frame);
    if (!isParsed && exceeds(text, maxFrameBytes)) {
      this.#oversized();
      return reply();
    }
    try {
      frame = reread(text, isParsed ? frame : JSON.parse(text));
    } catch (cause) {
      return this.#refuse(ErrorCode.parseError, `JSON: ${JSON.stringify(text.slice(0, 200))}`, cause, reply);
    }
    this.#inbox.push({ frame, size: text.length, reply });
  }

  /** A server answers a broken frame. A client does not, since that is often a line of the server's log. */
  #refuse(code: number, expected: string, cause: unknown, reply: Reply): void {
    const { peer, report } = this.#settings;
    const message = `the ${peer} sent a frame that is not ${expected}`;
    if (peer === "client") return this.#handlers.refuse(null, code, message, reply);
    reply();
    report(new ProtocolError(message, { cause }));
  }

  #deliver(incoming: Incoming): void {
    try {
      if (typeof incoming === "function") return incoming();
      const { frame, size, reply } = incoming;
      if (Array.isArray(frame) && frame.length > 0) this.#deliverBatch(frame, size, reply);
      else this.#route(frame, size, reply);
    } catch (error) {
      this.#settings.report(error);
    }
  }

  #deliverBatch(batch: unknown[], size: number, reply: Reply): void {
    const { peer, maxOpenRequests, maxFrameBytes } = this.#settings;
    // Two bytes of a batch can cost a server a whole error reply.
    if (peer === "client" && batch.length > maxOpenRequests) {
      const message = `a batch may have ${maxOpenRequests} messages (maxOpenRequests)`;
      return this.#handlers.refuse(null, ErrorCode.invalidRequest, message, reply);
    }
    const gather = gatherer(batch.length, maxFrameBytes, reply);
    for (const message of batch) this.#route(message, Math.ceil(size / batch.length), (frame) => gather(message, frame));
  }

  /** Calls `reply` exactly once, now or later. */
  #route(message: unknown, size: number, reply: Reply): void {
    if (this.#ended) return reply();
    if (isRequest(message)) return this.#onRequest(message, reply);
    if (isReply(message)) this.#onReply(message);
    else if (isRecord(message) && typeof message["method"] === "string") {
      if (!this.owner.listeners.unfinished.isFull) this.onNotification(message["method"], message["params"], size);
      else this.end(new ClosedError("async listeners fell too far behind the notifications (maxBacklogBytes)"));
    } else return this.#refuse(ErrorCode.invalidRequest, "JSON-RPC", message, reply);
    reply();
  }

  #onRequest({ id, method, params }: Record<string, unknown>, reply: Reply): void {
    if (!isId(id)) {
      const message = "a request's id must be a string, or a number within ±(2^53 - 1)";
      this.#handlers.refuse(typeof id === "bigint" ? id : null, ErrorCode.invalidRequest, message, reply);
    } else if (typeof method !== "string") {
      this.#handlers.refuse(id, ErrorCode.invalidRequest, "a request's method must be a string", reply);
    } else this.#handlers.serve(id, method, params, reply);
  }

  #onReply(reply: Record<string, unknown>): void {
    if (this.#calls.settle(reply)) return this.#inbox.resumed();
    const { id, error } = reply;
    // A late reply to an abandoned call is not an error.
    if (typeof id === "number" && id >= 1 && id <= this.#lastId) return;
    const { protocol, peer, report } = this.#settings;
    const message = `the ${peer} replied to request ${writeJson(id)}, which the ${protocol.side} never sent`;
    report(id == null && error != null ? errorOf(error) : new ProtocolError(message, { cause: reply }));
  }

  protected onNotification(method: string, params: unknown, size: number): void {
    const cancellation = this.#settings.protocol.peerCancellation;
    if (method === cancellation?.method && isRecord(params)) {
      const id = params[cancellation.member];
      if (cancellation.revokes === undefined) this.#handlers.withdraw(id, cancellation.needsReply);
      else if (this.#calls.methodOf(id) === cancellation.revokes) {
        const message = `the ${this.#settings.peer} cancelled the request`;
        this.#calls.reject(id, new RpcError(ErrorCode.cancelled, message, params));
        this.link.abandon?.(id as number);
      }
    }
    if (this.owner.listeners.deliver(method, params, size)) this.#inbox.resumed();
  }
}
