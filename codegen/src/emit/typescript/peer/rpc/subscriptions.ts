import { Calls, type RequestOptions } from "./calls.js";
import { ConnectionWithErrors, type ProtocolWithErrors } from "./declared-errors.js";
import { ProtocolError, type ClosedError } from "./errors.js";
import { isRecord, unchecked, type Parser } from "./protocol.js";

/** What is known of a request that starts a subscription. */
export interface SubscriptionMethods {
  /** The notification that carries its items. */
  readonly notification: string;
  /** The request that ends it. */
  readonly unsubscribe: string;
  /** In a client, the parser of an item. */
  readonly parse?: Parser;
}

/** A protocol that has subscriptions. */
export interface ProtocolWithSubscriptions extends ProtocolWithErrors {
  /** By the request that starts each. */
  readonly subscriptions: ReadonlyMap<string, SubscriptionMethods>;
}

/** Receives the items of a subscription. Later ones do not wait for a promise that it returns. */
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

/** A loop over a subscription throws this if the server has ended it with an error. */
export class SubscriptionError extends Error {
  override readonly name = "SubscriptionError";
  /** The `error` that the server sent. */
  readonly data: unknown;

  constructor(method: string, data: unknown) {
    super(`the server ended the subscription \`${method}\`${typeof data === "string" ? `: ${data}` : ""}`);
    this.data = data;
  }
}

type Params = Record<string, unknown>;

/** How many notifications with an unknown id are kept while a subscription is being opened. */
const MOST_EARLY = 4096;

/** The subscriptions that share one notification. */
class Stream {
  readonly open = new Map<unknown, { take(params: Params, size: number): void; end(end: SubscriptionEnd): void }>();
  /** How many calls wait for their ids. */
  opening = 0;
  /** What may belong to one of those calls: an item can be delivered before the code that awaits the reply has run. */
  early: [params: Params, size: number][] = [];

  take(params: Params, size: number): void {
    const subscription = this.open.get(params["subscription"]);
    if (subscription) subscription.take(params, size);
    else if (this.opening > 0 && this.early.push([params, size]) > MOST_EARLY) this.early.shift();
  }
}

/** A connection that passes each item to its subscription. */
export class ConnectionWithSubscriptions extends ConnectionWithErrors<ProtocolWithSubscriptions> {
  readonly #streams = new Map<string, Stream>();

  /** Starts a subscription, and gives its handle. With no listener, that is also an iterable of its items. */
  subscribe(
    method: string,
    params: unknown,
    listener: ItemListener<unknown> | undefined,
    { signal, timeoutMs = this.owner.settings.timeoutMs }: RequestOptions = {},
  ): Promise<unknown> {
    const methods = this.owner.settings.protocol.subscriptions.get(method);
    if (!methods) return Promise.reject(new TypeError(`\`${method}\` is not a subscription`));
    if (signal?.aborted) return Promise.reject(signal.reason);
    const stream = this.#streams.get(methods.notification) ?? new Stream();
    this.#streams.set(methods.notification, stream);

    // Only the caller gives up. The request itself waits on, since its late reply has the id to unsubscribe.
    const caller = new Calls();
    const handle = caller.expect(0, method, undefined, { signal, timeoutMs });
    const open = async (): Promise<void> => {
      const id = await this.request(method, params, { timeoutMs: Infinity });
      if (!isUsable(id) || stream.open.has(id)) {
        throw new ProtocolError(`\`${method}\` gave an id that is in use, or no string or safe integer`, { cause: id });
      }
      const { subscription, start } = this.#make(id, method, methods, stream, listener, signal);
      if (!caller.resolve(0, subscription)) return void subscription.unsubscribe();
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
    const end = { reason: "closed", error: this.ended ?? error } as const;
    for (const { open } of this.#streams.values()) open.forEach((subscription) => subscription.end(end));
  }

  protected override onNotification(method: string, params: unknown, size: number): void {
    if (isRecord(params)) this.#streams.get(method)?.take(params, size);
    super.onNotification(method, params, size);
  }

  /** Makes the handle of an accepted subscription, and the function that starts to deliver its items. */
  #make(
    id: string | number,
    method: string,
    { notification, unsubscribe: closing, parse = unchecked }: SubscriptionMethods,
    stream: Stream,
    listener: ItemListener<unknown> | undefined,
    signal: AbortSignal | undefined,
  ): { subscription: Subscription; start: () => void } {
    const { listeners, settings } = this.owner;
    let resolveEnded: (end: SubscriptionEnd) => void;
    const ended = new Promise<SubscriptionEnd>((resolve) => (resolveEnded = resolve));
    let stopped: Promise<void> | undefined;
    const items = listener ? undefined : listeners.queue(`\`${method}\``, () => void unsubscribe());

    const end = (why: SubscriptionEnd): void => {
      stopped ??= Promise.resolve();
      stream.open.delete(id);
      signal?.removeEventListener("abort", abort);
      resolveEnded(why);
      if (why.reason === "failed") items?.end({ error: new SubscriptionError(method, why.error) });
      else items?.end(why.reason === "closed" && !this.owner.isClosing ? why : undefined);
    };
    const unsubscribe = (): Promise<void> => {
      if (stopped) return stopped;
      const report = (error: unknown): void => void (error !== this.ended && settings.report(error));
      stopped = this.request(closing, [id]).then(() => {}, report);
      end({ reason: "unsubscribed" });
      return stopped;
    };
    const abort = (): void => (items ? items.cancel({ error: signal?.reason }) : void unsubscribe());
    const take = (params: Params, size: number): void => {
      if ("error" in params) return end({ reason: "failed", error: params["error"] });
      try {
        const item = settings.read(parse, notification, "result", params["result"]);
        if (listener) listeners.call(listener, item, size);
        else items?.push(item, size);
      } catch (error) {
        if (items) items.end({ error });
        else settings.report(error);
      }
    };
    const start = (): void => {
      if (signal?.aborted) abort();
      if (stopped) return;
      signal?.addEventListener("abort", abort);
      stream.open.set(id, { take, end });
      for (const early of stream.early.splice(0)) stream.take(...early);
      if (this.ended) end({ reason: "closed", error: this.ended });
    };
    const stop = (): Promise<void> => {
      items?.cancel();
      return unsubscribe();
    };
    const iterable = items && { [Symbol.asyncIterator]: () => items };
    return { subscription: { id, ended, unsubscribe: stop, ...iterable }, start };
  }
}

/** A larger integer is a `bigint`, which the type of an id does not allow. */
function isUsable(id: unknown): id is string | number {
  return typeof id === "string" || Number.isSafeInteger(id);
}
