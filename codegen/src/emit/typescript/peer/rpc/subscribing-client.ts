import type { RequestOptions } from "./calls.js";
import { Peer } from "./peer.js";
import type { ArgumentsOf, Having, ItemOf, Methods, ParamsOf } from "./protocol.js";
import type { Session, Start } from "./session.js";
import type {
  ConnectionWithSubscriptions,
  ItemListener,
  ProtocolWithSubscriptions,
  Subscription,
} from "./subscriptions.js";

/** The methods that start a subscription. */
type Subscribing<Requests> = Having<Requests, { item: unknown }>;

/** A client of a protocol that has subscriptions. */
export class SubscribingClient<Of extends Methods> extends Peer<Of> {
  readonly #session: Session<ProtocolWithSubscriptions, ConnectionWithSubscriptions>;
  readonly #only: ConnectionWithSubscriptions | undefined;

  constructor(
    session: Session<ProtocolWithSubscriptions, ConnectionWithSubscriptions>,
    only?: ConnectionWithSubscriptions,
  ) {
    super(session, only);
    this.#session = session;
    this.#only = only;
  }

  /**
   * Starts a subscription, and calls `listener` with each checked item.
   *
   * It rejects like `request`. The timeout is for the server to accept it, and the signal also ends it later.
   */
  subscribe<Method extends Subscribing<Of["requests"]>>(
    method: Method,
    params: ParamsOf<Of["requests"][Method]>,
    listener: ItemListener<ItemOf<Of["requests"][Method]>>,
    options?: RequestOptions,
  ): Promise<Subscription>;
  /** Starts a subscription that needs no params. */
  subscribe<Method extends Exclude<Subscribing<Of["requests"]>, Having<Of["requests"], { params: unknown }>>>(
    method: Method,
    listener: ItemListener<ItemOf<Of["requests"][Method]>>,
    options?: RequestOptions,
  ): Promise<Subscription>;
  /** Starts a subscription whose items a `for await` loop reads. Leaving the loop unsubscribes. */
  subscribe<Method extends Subscribing<Of["requests"]>>(
    method: Method,
    ...rest: ArgumentsOf<Of["requests"][Method], [options?: RequestOptions]>
  ): Promise<Subscription & AsyncIterable<ItemOf<Of["requests"][Method]>>>;
  subscribe(method: string, ...rest: unknown[]): Promise<unknown> {
    if (typeof rest[0] === "function") rest.unshift(undefined);
    if (typeof rest[1] !== "function") rest.splice(1, 0, undefined);
    const [params, listener, options] = rest as [unknown, ItemListener<unknown>?, RequestOptions?];
    const start: Start<ConnectionWithSubscriptions> = (connection, params, options) =>
      connection.subscribe(method, params, listener, options);
    return this.#only ? start(this.#only, params, options) : this.#session.call(method, params, options, start);
  }
}
