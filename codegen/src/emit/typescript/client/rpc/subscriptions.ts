import { Calls, type RequestOptions } from "./calls.js";
import type { ClientOptions } from "./connection.js";
import { ConnectionWithErrors, type ProtocolWithErrors } from "./declared-errors.js";
import { ProtocolError, type ClosedError } from "./errors.js";
import { isRecord, read, unchecked, type Parser } from "./protocol.js";
import type { Transport } from "./transport.js";

/** What a client knows of a request that starts a subscription. */
export interface SubscriptionMethods {
  /** The notification that carries its items. */
  readonly notification: string;
  /** The request that ends it. */
  readonly unsubscribe: string;
  /** The parser of an item. */
  readonly parse: Parser;
}

/** A protocol that has subscriptions. */
export interface ProtocolWithSubscriptions extends ProtocolWithErrors {
  /** By the request that starts each. */
  readonly subscriptions: ReadonlyMap<string, SubscriptionMethods>;
}

/** Receives the items of a subscription. The client does not wait for a promise that it returns. */
export type ItemListener<Item> = (item: Item) => unknown;

/** Why a subscription ended. */
export type SubscriptionEnd =
  /** By `unsubscribe()` or its signal. */
  | { readonly reason: "unsubscribed" }
  /** By the server, with this value as its `error`. */
  | { readonly reason: "failed"; readonly error: unknown }
  /** With the connection. */
  | { readonly reason: "closed"; readonly error: ClosedError };

/** A subscription that the server has accepted. */
export interface Subscription {
  /** The server's id for it. */
  readonly id: string | number;
  /** Says why it ended. No item comes after that. It never rejects. */
  readonly ended: Promise<SubscriptionEnd>;
  /** Stops its items at once, and resolves when the server has answered. It never rejects. */
  readonly unsubscribe: () => Promise<void>;
}

type Params = Record<string, unknown>;

/** How many notifications with an unknown id are kept while a subscription is being opened. */
const MOST_EARLY = 4096;

/** The subscriptions that share one notification. */
class Stream {
  readonly open = new Map<unknown, { take(params: Params): void; end(end: SubscriptionEnd): void }>();
  /** How many calls wait for their ids. */
  opening = 0;
  /** What may belong to one of those calls: an item can be delivered before the code that awaits the reply has run. */
  early: Params[] = [];

  take(params: Params): void {
    const subscription = this.open.get(params["subscription"]);
    if (subscription) subscription.take(params);
    else if (this.opening > 0 && this.early.push(params) > MOST_EARLY) this.early.shift();
  }
}

/** A connection that passes each item to its subscription. */
export class ConnectionWithSubscriptions extends ConnectionWithErrors {
  readonly #methods: ProtocolWithSubscriptions["subscriptions"];
  readonly #streams = new Map<string, Stream>();
  readonly #timeoutMs: number | undefined;
  readonly #report: (error: unknown) => void;
  #ended: ClosedError | undefined;

  constructor(protocol: ProtocolWithSubscriptions, transport: Transport, options: ClientOptions = {}) {
    super(protocol, transport, options);
    this.#methods = protocol.subscriptions;
    this.#timeoutMs = options.timeoutMs;
    this.#report = options.onError ?? ((error) => console.error(error));
  }

  /** Starts a subscription, and gives its handle. */
  subscribe(
    method: string,
    params: unknown,
    listener: ItemListener<unknown>,
    { signal, timeoutMs = this.#timeoutMs }: RequestOptions = {},
  ): Promise<unknown> {
    const methods = this.#methods.get(method);
    if (!methods) return Promise.reject(new TypeError(`\`${method}\` is not a subscription`));
    if (signal?.aborted) return Promise.reject(signal.reason);
    const stream = this.#streams.get(methods.notification) ?? new Stream();
    this.#streams.set(methods.notification, stream);

    // Only the caller gives up. The request itself waits on, since its late reply has the id to unsubscribe.
    const caller = new Calls();
    const handle = caller.expect(0, method, unchecked, { signal, timeoutMs });
    const open = async (): Promise<void> => {
      const id = await this.request(method, params, { timeoutMs: Infinity });
      if (!isUsable(id) || stream.open.has(id)) {
        throw new ProtocolError(`\`${method}\` gave an id that is in use, or no string or safe integer`, { cause: id });
      }
      const { subscription, start } = this.#make(id, methods, stream, listener, signal);
      if (!caller.settle({ id: 0, result: subscription })) return void subscription.unsubscribe();
      // The caller gets the handle before the listener gets an item.
      await undefined;
      start();
    };
    stream.opening += 1;
    void open()
      .catch((error: Error) => caller.rejectAll(error))
      .finally(() => {
        if (--stream.opening === 0) stream.early = [];
      });
    return handle;
  }

  override end(error: ClosedError): void {
    super.end(error);
    const end = { reason: "closed", error: (this.#ended ??= error) } as const;
    for (const { open } of this.#streams.values()) open.forEach((subscription) => subscription.end(end));
  }

  protected override onNotification(method: string, params: unknown): void {
    if (isRecord(params)) this.#streams.get(method)?.take(params);
    super.onNotification(method, params);
  }

  /** Makes the handle of an accepted subscription, and the function that starts to deliver its items. */
  #make(
    id: string | number,
    methods: SubscriptionMethods,
    stream: Stream,
    listener: ItemListener<unknown>,
    signal: AbortSignal | undefined,
  ): { subscription: Subscription; start: () => void } {
    let resolveEnded: (end: SubscriptionEnd) => void;
    const ended = new Promise<SubscriptionEnd>((resolve) => (resolveEnded = resolve));
    let stopped: Promise<void> | undefined;

    const end = (why: SubscriptionEnd): void => {
      stopped ??= Promise.resolve();
      stream.open.delete(id);
      signal?.removeEventListener("abort", unsubscribe);
      resolveEnded(why);
    };
    const unsubscribe = (): Promise<void> => {
      if (stopped) return stopped;
      end({ reason: "unsubscribed" });
      const report = (error: unknown): void => void (error !== this.#ended && this.#report(error));
      return (stopped = this.request(methods.unsubscribe, [id]).then(() => {}, report));
    };
    const take = (params: Params): void => {
      if ("error" in params) return end({ reason: "failed", error: params["error"] });
      try {
        const outcome = listener(read(methods.parse, methods.notification, "result", params["result"]));
        if (outcome instanceof Promise) outcome.catch(this.#report);
      } catch (error) {
        this.#report(error);
      }
    };
    const start = (): void => {
      if (signal?.aborted) void unsubscribe();
      if (stopped) return;
      signal?.addEventListener("abort", unsubscribe);
      stream.open.set(id, { take, end });
      for (const params of stream.early.splice(0)) stream.take(params);
      if (this.#ended) end({ reason: "closed", error: this.#ended });
    };
    return { subscription: { id, ended, unsubscribe }, start };
  }
}

/** `JSON.parse` rounds a larger number, which could then not be unsubscribed. */
function isUsable(id: unknown): id is string | number {
  return typeof id === "string" || Number.isSafeInteger(id);
}
