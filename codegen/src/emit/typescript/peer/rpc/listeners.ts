import { Backlog, Throttle } from "./backlog.js";
import { unchecked } from "./protocol.js";
import { Queue } from "./queue.js";
import type { Settings } from "./settings.js";

/** Receives one kind of notification. Later ones do not wait for a promise that it returns. */
export type Listener<Params> = (params: Params) => unknown;

/** Which notification to wait for, and when to give up. */
export interface WaitOptions<Params> {
  /** Picks the notification. By default, the next one. */
  where?: ((params: Params) => boolean) | undefined;
  /** Rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** Something that takes the notifications of one method. */
interface Consumer {
  /** Gives true if it has settled a promise. `size` is that of the frame. */
  readonly take: (params: unknown, size: number) => boolean | void;
  /** Ends a wait or a loop, which an invalid notification would otherwise leave hanging. */
  readonly fail?: (error: unknown) => void;
  /** If set, it outlasts a lost connection, and this ends it with no error. */
  readonly finish?: () => void;
}

/** Passes notifications to those who listen, wait or iterate. It outlasts a connection. */
export class Listeners {
  readonly throttle: Throttle = new Throttle();
  /** What async listeners have yet to finish. */
  readonly unfinished: Backlog;
  // The arrays are replaced, never changed, so a listener can come or go during a delivery.
  readonly #consumers = new Map<string, readonly Consumer[]>();
  readonly #settings: Settings;
  #ended: { error: Error; isExpected: boolean } | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.unfinished = new Backlog(this.throttle, settings.maxBacklogBytes);
  }

  /** Adds a listener, and gives the function that removes it. */
  listen(method: string, listener: Listener<unknown>): () => void {
    return this.#add(method, { take: (params, size) => this.call(listener, params, size) });
  }

  /** Waits for one notification. */
  waitFor(method: string, { where, signal }: WaitOptions<unknown>): Promise<unknown> {
    const found = new Promise((resolve, reject) => {
      if (this.#ended) throw this.#ended.error;
      signal?.throwIfAborted();
      const settle = (outcome: (value: unknown) => void, value: unknown): true => {
        remove();
        signal?.removeEventListener("abort", abort);
        outcome(value);
        return true;
      };
      const fail = (error: unknown): true => settle(reject, error);
      const abort = (): void => void fail(signal?.reason);
      const take = (params: unknown): boolean => {
        try {
          return (!where || where(params)) && settle(resolve, params);
        } catch (error) {
          return fail(error);
        }
      };
      const remove = this.#add(method, { take, fail });
      signal?.addEventListener("abort", abort);
    });
    return this.throttle.letThrough(found);
  }

  /** Starts to gather notifications: the params of one method, or `{ method, params }` of several. */
  iterate(methods: string | readonly string[], signal: AbortSignal | undefined): Queue<unknown> {
    const names = typeof methods === "string" ? [methods] : [...new Set(methods)];
    const queue = this.queue(names.map((name) => `\`${name}\``).join(", "), () => {
      for (const remove of removers) remove();
      signal?.removeEventListener("abort", abort);
    });
    const abort = (): void => queue.cancel({ error: signal?.reason });
    const removers = names.map((method) =>
      this.#add(method, {
        take: (params, size) => queue.push(method === methods ? params : { method, params }, size),
        fail: (error) => queue.end({ error }),
        finish: () => queue.end(),
      }),
    );
    signal?.addEventListener("abort", abort);
    if (signal?.aborted) abort();
    if (this.#ended) queue.end(this.#ended.isExpected ? undefined : this.#ended);
    return queue;
  }

  /** Makes a queue that slows the link when its reader is behind. */
  queue(what: string, onEnd: () => void): Queue<unknown> {
    return new Queue(what, new Backlog(this.throttle, this.#settings.maxBacklogBytes), onEnd);
  }

  /** Checks a notification, if anyone listens, and hands it to each. Gives true if that has settled a promise. */
  deliver(method: string, params: unknown, size: number): boolean {
    const { protocol, onUnknownNotification, read, report } = this.#settings;
    const parse = protocol.notifications.get(method);
    const consumers = this.#consumers.get(method);
    if (!consumers?.length) {
      if (!parse && onUnknownNotification) this.call((params) => onUnknownNotification(method, params), params, size);
      return false;
    }
    let checked: unknown;
    try {
      checked = read(parse ?? unchecked, method, "params", params);
    } catch (error) {
      for (const { fail } of consumers) fail?.(error);
      report(error);
      return consumers.some(({ fail }) => fail);
    }
    let hasSettled = false;
    for (const { take } of consumers) hasSettled = take(checked, size) || hasSettled;
    return hasSettled;
  }

  /** Calls a listener. A promise that it returns counts as unfinished until it settles. */
  call(listener: Listener<unknown>, value: unknown, size: number): void {
    try {
      const outcome = listener(value);
      if (!(outcome instanceof Promise)) return;
      const finish = (): void => this.unfinished.remove(size);
      this.unfinished.add(size);
      outcome.then(finish, (error: unknown) => {
        finish();
        this.#settings.report(error);
      });
    } catch (error) {
      this.#settings.report(error);
    }
  }

  /** Rejects every wait, since its notification may have been lost with the connection. */
  interrupt(error: Error): void {
    for (const { fail, finish } of [...this.#consumers.values()].flat()) if (!finish) fail?.(error);
  }

  /** Ends every wait and loop, now and later. A loop throws unless the end `isExpected`. */
  end(error: Error, isExpected: boolean): void {
    this.#ended = { error, isExpected };
    this.unfinished.release();
    for (const { fail, finish } of [...this.#consumers.values()].flat()) {
      if (isExpected && finish) finish();
      else fail?.(error);
    }
  }

  #add(method: string, consumer: Consumer): () => void {
    const current = (): readonly Consumer[] => this.#consumers.get(method) ?? [];
    this.#consumers.set(method, [...current(), consumer]);
    return () => {
      const others = current().filter((other) => other !== consumer);
      this.#consumers.set(method, others);
    };
  }
}
