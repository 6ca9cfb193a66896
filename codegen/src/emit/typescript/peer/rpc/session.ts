import { readJson, writeJson } from "../runtime/bigint.js";
import { Calls, type RequestOptions } from "./calls.js";
import type { Connection, Owner } from "./connection.js";
import { ClosedError, ProtocolError } from "./errors.js";
import type { Handler } from "./handlers.js";
import { Listeners } from "./listeners.js";
import type { Protocol } from "./protocol.js";
import type { Settings } from "./settings.js";
import type { Transport } from "./transport.js";

/** Where a client or a server stands. It is `"open"` once it is connected and the handshake has ended. */
export type ConnectionState = "connecting" | "open" | "reconnecting" | "closed";

/** Learns of each new state, and of the error that led to `"reconnecting"` or `"closed"`. */
export type StateListener = (state: ConnectionState, error?: ClosedError) => void;

/** When to connect again. */
export interface ReconnectOptions {
  /** The longest first wait: 250 by default. It doubles with each attempt, and a wait is 50% to 100% of it. */
  delayMs?: number | undefined;
  /** Where the doubling stops: 10,000 by default. */
  maxDelayMs?: number | undefined;
  /** After this many attempts in a row have failed, the client closes. By default it never gives up. */
  maxAttempts?: number | undefined;
}

/** How a session gets its connections. */
export interface Connecting<Via> {
  readonly reconnect?: boolean | ReconnectOptions | undefined;
  /** Runs on each new connection, before anything else is sent. */
  readonly handshake?: ((connection: Via) => unknown) | undefined;
}

/** Starts a call on an open connection. */
export type Start<Via> = (connection: Via, params: unknown, options: RequestOptions | undefined) => Promise<unknown>;

/** Work for a connection. As a method, it lets a session of any kind of connection pass for a plain one. */
interface Step<Via> {
  run(connection: Via): unknown;
}

/** How long connecting and the handshake may take together, if the client can try again or has a handshake. */
const ATTEMPT_MS = 30_000;
/** A connection that lasts this long resets the wait, so a server that crashes as it starts is not hammered. */
const STABLE_MS = 5000;
/** How many messages may wait for a connection. */
const MOST_WAITING = 4096;

/** The life of a client or a server: its listeners, its handlers, and one connection at a time. */
export class Session<Of extends Protocol = Protocol, Via extends Connection<Of> = Connection<Of>> implements Owner<Of> {
  readonly settings: Settings<Of>;
  readonly listeners: Listeners;
  readonly handlers: Map<string, Handler<unknown, unknown>> = new Map();
  readonly stateListeners: Set<StateListener> = new Set();
  /** Says why it ended for good, once its transport is freed. */
  readonly closed: Promise<ClosedError>;
  state: ConnectionState = "connecting";
  isClosing = false;
  /** The connection that takes messages now. While there is none, they wait. */
  ready: Via | undefined;
  readonly #connect: () => Via;
  readonly #reconnect: ReconnectOptions | undefined;
  readonly #handshake: Step<Via> | undefined;
  readonly #waiting = new Set<Step<Via>>();
  readonly #waitingCalls = new Calls();
  #connection!: Via;
  #resolveClosed!: (error: Promise<ClosedError>) => void;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isLinked = false;
  #openedAt = Infinity;
  #failures = 0;
  #doublings = 0;

  constructor(
    settings: Settings<Of>,
    kind: new (owner: Owner<Of>, transport: Transport) => Via,
    transport: Transport,
    { reconnect, handshake }: Connecting<Via> = {},
  ) {
    this.settings = settings;
    this.listeners = new Listeners(settings);
    this.closed = new Promise((resolve) => (this.#resolveClosed = resolve));
    this.#connect = () => new kind(this, transport);
    this.#reconnect = reconnect === true ? {} : reconnect || undefined;
    this.#handshake = handshake && { run: handshake };
    this.#attempt();
  }

  /** Starts a call, now or once there is a connection. One that is given up before that is never sent. */
  call(method: string, params: unknown, options: RequestOptions | undefined, start: Start<Via>): Promise<unknown> {
    if (this.ready) return start(this.ready, params, options);
    const { signal, timeoutMs = this.settings.timeoutMs ?? Infinity } = options ?? {};
    const deadline = Date.now() + timeoutMs;
    try {
      signal?.throwIfAborted();
      const id = this.#hold(method, params, (connection, params) => {
        this.#waitingCalls.resolve(id, start(connection, params, { signal, timeoutMs: deadline - Date.now() }));
      });
      return this.#waitingCalls.expect(id, method, undefined, { signal, timeoutMs }, () => this.#waiting.delete(id));
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Sends a notification, now or once there is a connection. */
  notify(method: string, params: unknown): void {
    if (this.ready) this.ready.notify(method, params);
    else this.#hold(method, params, (connection, params) => connection.notify(method, params));
  }

  /** Ends it for good. */
  close(): void {
    const error = new ClosedError(`the ${this.settings.protocol.side} closed the connection`);
    this.isClosing = true;
    if (this.#connection.ended) this.#end(error);
    else this.#connection.end(error);
  }

  onEnd(error: ClosedError): void {
    clearTimeout(this.#timer);
    const { delayMs = 250, maxDelayMs = 10_000, maxAttempts = Infinity } = this.#reconnect ?? {};
    this.#failures = this.state === "open" ? 0 : this.#failures + 1;
    if (!this.#reconnect || this.isClosing || this.#failures >= maxAttempts) return this.#end(error);

    if (Date.now() - this.#openedAt >= STABLE_MS) this.#doublings = 0;
    const waitMs = Math.min(delayMs * 2 ** this.#doublings++, maxDelayMs) * (0.5 + Math.random() / 2);
    this.ready = undefined;
    if (this.#isLinked) this.listeners.interrupt(error);
    // The old transport is freed first, so that two server processes never run at once.
    void this.#connection.closed.then(() => {
      if (this.state !== "closed") this.#timer = setTimeout(() => this.#retry(), waitMs);
    });
    this.#setState("reconnecting", error);
  }

  #hold(method: string, params: unknown, send: (connection: Via, params: unknown) => void): Step<Via> {
    if (this.#waiting.size >= MOST_WAITING) {
      throw new ProtocolError(`\`${method}\` is not sent, since ${MOST_WAITING} messages wait for a connection`);
    }
    // Later changes to the params must not reach the message.
    const copy = params === undefined ? undefined : readJson(writeJson(params));
    const step: Step<Via> = { run: (connection) => send(connection, copy) };
    this.#waiting.add(step);
    return step;
  }

  #retry(): void {
    try {
      this.#attempt();
    } catch (cause) {
      this.#end(new ClosedError(`the transport could not be opened again: ${messageOf(cause)}`, { cause }));
    }
  }

  #attempt(): void {
    const connection = (this.#connection = this.#connect());
    this.#isLinked = false;
    this.#openedAt = Infinity;
    if (!this.#reconnect && !this.#handshake) this.ready = connection;
    else this.#timer = setTimeout(() => connection.end(this.#tooSlow()), ATTEMPT_MS);
    this.#open(connection).catch((cause: unknown) => {
      if (connection.ended) return;
      const error = new ClosedError(`the handshake failed: ${messageOf(cause)}`, { cause });
      // With no report, a wrong password would be retried in silence.
      if (this.#reconnect) this.settings.report(error);
      connection.end(error);
    });
  }

  #tooSlow(): ClosedError {
    const hint = "the handshake did not end; it must call the client that it is given";
    return new ClosedError(`after ${ATTEMPT_MS} ms, ${this.#isLinked ? hint : "there is still no connection"}`);
  }

  async #open(connection: Via): Promise<void> {
    await connection.link.opened;
    if (connection.ended) return;
    this.#isLinked = true;
    if (this.#handshake) await this.#handshake.run(connection);
    if (connection.ended) return;
    clearTimeout(this.#timer);
    this.#openedAt = Date.now();
    this.ready = connection;
    for (const step of this.#waiting) {
      this.#waiting.delete(step);
      try {
        step.run(connection);
      } catch (error) {
        this.settings.report(error);
      }
    }
    if (!connection.ended) this.#setState("open");
  }

  #end(error: ClosedError): void {
    if (this.state === "closed") return;
    clearTimeout(this.#timer);
    // From now on, a message fails with this error.
    this.ready = this.#connection;
    this.ready.outbox.close(error);
    this.#waiting.clear();
    this.#waitingCalls.rejectAll(error);
    this.listeners.end(error, this.isClosing);
    this.#resolveClosed(this.#connection.closed.then(() => error));
    this.#setState("closed", error);
  }

  #setState(state: ConnectionState, error?: ClosedError): void {
    this.state = state;
    for (const listener of Array.from(this.stateListeners)) {
      // A listener may have closed the client, and the others have then heard of that.
      if (this.state === state) this.listeners.call(() => listener(state, error), undefined, 0);
    }
  }
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
