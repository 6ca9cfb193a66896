import type { RequestOptions } from "./calls.js";
import type { Connection } from "./connection.js";
import type { ClosedError } from "./errors.js";
import type { Handler } from "./handlers.js";
import type { Listener, WaitOptions } from "./listeners.js";
import type { ArgumentsOf, Methods, NameIn, NotificationOf, ParamsOf, ResultOf, TaskOf } from "./protocol.js";
import type { ConnectionState, ReconnectOptions, Session, StateListener } from "./session.js";
import type { PeerOptions } from "./settings.js";

/** The methods whose payloads a side receives. */
export type Received<Of extends Methods> =
  | NameIn<Of["requests"]>
  | NameIn<Of["peerRequests"]>
  | NameIn<Of["peerNotifications"]>;

/** A client's limits, where it reports to, and how it connects. */
export interface ClientOptions<Client, Of extends Methods> extends PeerOptions<Received<Of>> {
  /** Whether to connect again when the connection is lost. Listeners and handlers stay, and no call is repeated. */
  reconnect?: boolean | ReconnectOptions | undefined;
  /** Runs on each new connection. Other calls wait for it, so it must make its own on the client that it is given. */
  handshake?: ((client: Client) => unknown) | undefined;
}

/** The form of `request` for a call that asks to run as a task. */
export interface TaskCalls<Requests> {
  /** Starts a task, and gives its handle in place of the method's result. */
  request<Method extends NameIn<Requests>>(
    method: Method,
    params: ParamsOf<Requests[Method]> & ParamsOf<TaskOf<Requests[Method]>>,
    options?: RequestOptions,
  ): Promise<ResultOf<TaskOf<Requests[Method]>>>;
}

/** Looked up by method, a handler's type is known before its body is read, so literals in its result stay literal. */
type HandlersOf<Requests> = {
  [Method in keyof Requests]: Handler<ParamsOf<Requests[Method]>, ResultOf<Requests[Method] | TaskOf<Requests[Method]>>>;
};

/** When to stop reading notifications. */
export interface IterateOptions {
  /** Makes the loop throw the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** A client or a server, typed by the protocol's methods. */
export class Peer<Of extends Methods> {
  readonly #session: Session;
  readonly #only: Connection | undefined;

  /** The client that a handshake is given has `only` the connection that it is for. */
  constructor(session: Session, only?: Connection) {
    this.#session = session;
    this.#only = only;
  }

  /** Says why the connection ended for good, once its transport is freed. It never rejects. */
  get closed(): Promise<ClosedError> {
    return this.#session.closed;
  }

  /** Where the connection stands. */
  get state(): ConnectionState {
    return this.#session.state;
  }

  /** Whether it can send requests and notifications. A server that answers a plain HTTP request cannot. */
  get isTwoWay(): boolean {
    return !this.#connection?.link.isReplyOnly;
  }

  get #connection(): Connection | undefined {
    return this.#only ?? this.#session.ready;
  }

  /** Listens to changes of `state`, and to each failed attempt to reconnect. Gives the function that stops it. */
  onState(listener: StateListener): () => void {
    const own: StateListener = (state, error) => listener(state, error);
    this.#session.stateListeners.add(own);
    return () => void this.#session.stateListeners.delete(own);
  }

  /**
   * Calls a method, and gives its checked result.
   *
   * It rejects with an `RpcError` (the error reply), `InvalidPayloadError`, `ProtocolError`, `TimeoutError`,
   * `HttpError` or `ClosedError`, or with the signal's reason.
   */
  request<Method extends NameIn<Of["requests"]>>(
    method: Method,
    ...rest: ArgumentsOf<Of["requests"][Method], [options?: RequestOptions]>
  ): Promise<ResultOf<Of["requests"][Method]>>;
  request(method: string, params?: unknown, options?: RequestOptions): Promise<unknown> {
    return this.requestUntyped(method, params, options);
  }

  /** Calls a method that the protocol does not have, such as an experimental one. */
  requestUntyped(method: string, params?: unknown, options?: RequestOptions): Promise<unknown> {
    return (
      this.#connection?.request(method, params, options) ??
      this.#session.call(method, params, options, (connection, ...rest) => connection.request(method, ...rest))
    );
  }

  /** Sends a notification. It throws a `ClosedError` once the connection has ended. */
  notify<Method extends NameIn<Of["notifications"]>>(
    method: Method,
    ...rest: ArgumentsOf<Of["notifications"][Method]>
  ): void;
  notify(method: string, params?: unknown): void {
    this.notifyUntyped(method, params);
  }

  /** Sends a notification that the protocol does not have. */
  notifyUntyped(method: string, params?: unknown): void {
    (this.#only ?? this.#session).notify(method, params);
  }

  /**
   * Sends as one frame the requests and notifications that `add` makes before it returns, and gives what it
   * returns. Each call succeeds or fails by itself. Where the protocol has no batches, or they must wait for a
   * handshake or a new connection, they are sent one by one.
   */
  batch<const Result>(add: () => Result): Result {
    return this.#connection ? this.#connection.outbox.batch(add) : add();
  }

  /** Resolves when little is left unsent. A loop that sends many notifications awaits it to keep its reader's pace. */
  async drained(): Promise<void> {
    await this.#connection?.outbox.drained();
  }

  /** Listens to a notification, and gives the function that stops it. */
  on<Method extends NameIn<Of["peerNotifications"]>>(
    method: Method,
    listener: Listener<ParamsOf<Of["peerNotifications"][Method]>>,
  ): () => void {
    return this.onUntyped(method, listener as Listener<unknown>);
  }

  /** Listens to a notification that the protocol does not have. */
  onUntyped(method: string, listener: Listener<unknown>): () => void {
    return this.#session.listeners.listen(method, listener);
  }

  /** Waits for one notification. It rejects if an invalid one comes, or the connection ends. */
  waitFor<Method extends NameIn<Of["peerNotifications"]>>(
    method: Method,
    options?: WaitOptions<ParamsOf<Of["peerNotifications"][Method]>>,
  ): Promise<ParamsOf<Of["peerNotifications"][Method]>>;
  waitFor(method: string, options: WaitOptions<never> = {}): Promise<unknown> {
    return this.#session.listeners.waitFor(method, options as WaitOptions<unknown>);
  }

  /**
   * Gathers the params of a notification from now on, for a `for await` loop.
   *
   * The loop ends after `close()`. It throws if an invalid one comes, if the connection ends in another way, or if
   * it falls behind by more than `maxBacklogBytes`.
   */
  notifications<Method extends NameIn<Of["peerNotifications"]>>(
    method: Method,
    options?: IterateOptions,
  ): AsyncIterableIterator<ParamsOf<Of["peerNotifications"][Method]>>;
  /** Gathers several kinds of notification in their order, or all that the protocol has, as `{ method, params }`. */
  notifications<Method extends NameIn<Of["peerNotifications"]>>(
    methods?: readonly Method[],
    options?: IterateOptions,
  ): AsyncIterableIterator<NotificationOf<Of["peerNotifications"], Method>>;
  notifications(methods?: string | readonly string[], options?: IterateOptions): AsyncIterableIterator<unknown> {
    const { listeners, settings } = this.#session;
    return listeners.iterate(methods ?? [...settings.protocol.notifications.keys()], options?.signal);
  }

  /**
   * Sets the handler of a request, and gives the function that removes it.
   *
   * A request with no handler gets an error reply. If one is resent while it is open, the handler runs only once.
   */
  handle<Method extends NameIn<Of["peerRequests"]>>(
    method: Method,
    handler: HandlersOf<Of["peerRequests"]>[Method],
  ): () => void {
    return this.handleUntyped(method, handler as Handler<unknown, unknown>);
  }

  /** Sets the handler of a request that the protocol does not have. */
  handleUntyped(method: string, handler: Handler<unknown, unknown>): () => void {
    const { handlers } = this.#session;
    handlers.set(method, handler);
    return () => {
      if (handlers.get(method) === handler) handlers.delete(method);
    };
  }

  /** Ends the connection: pending calls reject with a `ClosedError`, and handlers are aborted. */
  async close(): Promise<void> {
    this.#session.close();
    await this.closed;
  }
}
