import type { RequestOptions } from "./calls.js";
import type { Connection } from "./connection.js";
import { ClosedError } from "./errors.js";
import type { Handler } from "./handlers.js";
import type { Listener, WaitOptions } from "./listeners.js";
import type { ArgumentsOf, Methods, NameIn, ParamsOf, ResultOf, TaskOf } from "./protocol.js";

/** The form of `request` for a call that asks to run as a task. */
export interface TaskCalls<Requests> {
  /** Starts a task, and gives its handle in place of the method's result. */
  request<Method extends NameIn<Requests>>(
    method: Method,
    params: ParamsOf<Requests[Method]> & ParamsOf<TaskOf<Requests[Method]>>,
    options?: RequestOptions,
  ): Promise<ResultOf<TaskOf<Requests[Method]>>>;
}

/** A connection to a server, typed by the protocol's methods. */
export class TypedClient<Of extends Methods> {
  readonly #connection: Connection;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Says why the connection ended, once its transport is freed. It never rejects. */
  get closed(): Promise<ClosedError> {
    return this.#connection.closed;
  }

  /**
   * Calls a method, and gives its checked result.
   *
   * It rejects with an `RpcError` (the server's reply), `InvalidPayloadError`, `ProtocolError`, `TimeoutError`,
   * `HttpError` or `ClosedError`, or with the signal's reason.
   */
  request<Method extends NameIn<Of["clientRequests"]>>(
    method: Method,
    ...rest: ArgumentsOf<Of["clientRequests"][Method], [options?: RequestOptions]>
  ): Promise<ResultOf<Of["clientRequests"][Method]>>;
  request(method: string, params?: unknown, options?: RequestOptions): Promise<unknown> {
    return this.#connection.request(method, params, options);
  }

  /** Calls a method that the protocol does not have, such as an experimental one. */
  requestUntyped(method: string, params?: unknown, options?: RequestOptions): Promise<unknown> {
    return this.#connection.request(method, params, options);
  }

  /** Sends a notification. It throws a `ClosedError` once the connection has ended. */
  notify<Method extends NameIn<Of["clientNotifications"]>>(
    method: Method,
    ...rest: ArgumentsOf<Of["clientNotifications"][Method]>
  ): void;
  notify(method: string, params?: unknown): void {
    this.#connection.notify(method, params);
  }

  /** Sends a notification that the protocol does not have. */
  notifyUntyped(method: string, params?: unknown): void {
    this.#connection.notify(method, params);
  }

  /**
   * Sends as one frame the requests and notifications that `add` makes before it returns, and gives what it
   * returns. Each call succeeds or fails by itself. Where the protocol has no batches, they are sent one by one.
   */
  batch<const Result>(add: () => Result): Result {
    return this.#connection.batch(add);
  }

  /** Listens to a notification, and gives the function that stops it. */
  on<Method extends NameIn<Of["serverNotifications"]>>(
    method: Method,
    listener: Listener<ParamsOf<Of["serverNotifications"][Method]>>,
  ): () => void {
    return this.#connection.listeners.add(method, { listener: listener as Listener<unknown> });
  }

  /** Listens to a notification that the protocol does not have. */
  onUntyped(method: string, listener: Listener<unknown>): () => void {
    return this.#connection.listeners.add(method, { listener });
  }

  /** Waits for one notification. It rejects if an invalid one comes, or the connection ends. */
  waitFor<Method extends NameIn<Of["serverNotifications"]>>(
    method: Method,
    options?: WaitOptions<ParamsOf<Of["serverNotifications"][Method]>>,
  ): Promise<ParamsOf<Of["serverNotifications"][Method]>>;
  waitFor(method: string, options: WaitOptions<never> = {}): Promise<unknown> {
    return this.#connection.listeners.waitFor(method, options as WaitOptions<unknown>);
  }

  /**
   * Sets the handler of a server request, and gives the function that removes it.
   *
   * A request with no handler gets an error reply. If one is resent while it is open, the handler runs only once.
   */
  handle<Method extends NameIn<Of["serverRequests"]>>(
    method: Method,
    handler: Handler<
      ParamsOf<Of["serverRequests"][Method]>,
      ResultOf<Of["serverRequests"][Method] | TaskOf<Of["serverRequests"][Method]>>
    >,
  ): () => void {
    return this.#connection.handlers.set(method, handler as Handler<unknown, unknown>);
  }

  /** Sets the handler of a server request that the protocol does not have. */
  handleUntyped(method: string, handler: Handler<unknown, unknown>): () => void {
    return this.#connection.handlers.set(method, handler);
  }

  /** Ends the connection: pending calls reject with a `ClosedError`, and handlers are aborted. */
  async close(): Promise<void> {
    this.#connection.end(new ClosedError("the client closed the connection"));
    await this.closed;
  }
}
