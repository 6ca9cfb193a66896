import type { RequestOptions } from "./calls.js";
import type { Methods, NameIn, ParamsOf } from "./protocol.js";
import type { ConnectionWithSubscriptions, ItemListener, Subscription } from "./subscriptions.js";
import { TypedClient } from "./typed-client.js";

/** The methods in a map of requests whose entries have this shape. */
type Having<Requests, Shape> = {
  [Method in NameIn<Requests>]: Requests[Method] extends Shape ? Method : never;
}[NameIn<Requests>];

/** The methods that start a subscription. */
type Subscribing<Requests> = Having<Requests, { item: unknown }>;

type ItemOf<Entry> = Entry extends { item: infer Item } ? Item : never;

/** A client of a protocol that has subscriptions. */
export class SubscribingClient<Of extends Methods> extends TypedClient<Of> {
  readonly #connection: ConnectionWithSubscriptions;

  constructor(connection: ConnectionWithSubscriptions) {
    super(connection);
    this.#connection = connection;
  }

  /**
   * Starts a subscription, and calls `listener` with each checked item.
   *
   * It rejects like `request`. The timeout is for the server to accept it, and the signal also ends it later.
   */
  subscribe<Method extends Subscribing<Of["clientRequests"]>>(
    method: Method,
    params: ParamsOf<Of["clientRequests"][Method]>,
    listener: ItemListener<ItemOf<Of["clientRequests"][Method]>>,
    options?: RequestOptions,
  ): Promise<Subscription>;
  /** Starts a subscription that needs no params. */
  subscribe<
    Method extends Exclude<Subscribing<Of["clientRequests"]>, Having<Of["clientRequests"], { params: unknown }>>,
  >(
    method: Method,
    listener: ItemListener<ItemOf<Of["clientRequests"][Method]>>,
    options?: RequestOptions,
  ): Promise<Subscription>;
  subscribe(method: string, ...rest: unknown[]): Promise<unknown> {
    const [params, listener, options] = typeof rest[0] === "function" ? [undefined, ...rest] : rest;
    return this.#connection.subscribe(method, params, listener as ItemListener<unknown>, options as RequestOptions);
  }
}
