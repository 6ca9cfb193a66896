import { read, unchecked, type Parser } from "./protocol.js";

/** Receives one kind of server notification. The client does not wait for a promise that it returns. */
export type Listener<Params> = (params: Params) => unknown;

/** Which notification to wait for, and when to give up. */
export interface WaitOptions<Params> {
  /** Picks the notification. By default, the next one. */
  where?: ((params: Params) => boolean) | undefined;
  /** Rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

interface Settings {
  readonly parsers: ReadonlyMap<string, Parser>;
  readonly onUnknown: ((method: string, params: unknown) => void) | undefined;
  /** Called when a notification has settled a promise. */
  readonly onResumed: () => void;
  readonly report: (error: unknown) => void;
}

interface Subscription {
  readonly listener: Listener<unknown>;
  /** Ends a wait, which an invalid notification would otherwise leave hanging. */
  readonly fail?: (error: unknown) => void;
}

/** Passes the server's notifications to their listeners. */
export class Listeners {
  // The arrays are replaced, never changed, so a listener can come or go during a delivery.
  readonly #subscriptions = new Map<string, readonly Subscription[]>();
  readonly #settings: Settings;
  #ended: Error | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Adds a listener, and gives the function that removes it. */
  add(method: string, subscription: Subscription): () => void {
    const current = (): readonly Subscription[] => this.#subscriptions.get(method) ?? [];
    this.#subscriptions.set(method, [...current(), subscription]);
    return () => {
      const others = current().filter((other) => other !== subscription);
      this.#subscriptions.set(method, others);
    };
  }

  /** Waits for one notification. */
  waitFor(method: string, { where, signal }: WaitOptions<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended;
      signal?.throwIfAborted();
      const settle = (outcome: (value: unknown) => void, value: unknown): void => {
        remove();
        signal?.removeEventListener("abort", abort);
        outcome(value);
        this.#settings.onResumed();
      };
      const fail = (error: unknown): void => settle(reject, error);
      const abort = (): void => fail(signal?.reason);
      const listener = (params: unknown): void => {
        try {
          if (!where || where(params)) settle(resolve, params);
        } catch (error) {
          fail(error);
        }
      };
      const remove = this.add(method, { listener, fail });
      signal?.addEventListener("abort", abort);
    });
  }

  /** Checks a notification, if anyone listens, and hands it to each listener. */
  deliver(method: string, params: unknown): void {
    const { parsers, onUnknown, report } = this.#settings;
    const parse = parsers.get(method);
    const subscriptions = this.#subscriptions.get(method);
    if (!subscriptions?.length)
      return parse ? undefined : this.#call(() => onUnknown?.(method, params), undefined);
    let checked: unknown;
    try {
      checked = read(parse ?? unchecked, method, "params", params);
    } catch (error) {
      for (const { fail } of subscriptions) fail?.(error);
      return report(error);
    }
    for (const { listener } of subscriptions) this.#call(listener, checked);
  }

  /** Rejects every wait, now and later. */
  end(error: Error): void {
    this.#ended = error;
    for (const { fail } of [...this.#subscriptions.values()].flat()) fail?.(error);
  }

  #call(listener: Listener<unknown>, params: unknown): void {
    try {
      const outcome = listener(params);
      if (outcome instanceof Promise) outcome.catch(this.#settings.report);
    } catch (error) {
      this.#settings.report(error);
    }
  }
}
