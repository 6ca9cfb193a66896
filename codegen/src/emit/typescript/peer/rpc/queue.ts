import type { Backlog } from "./backlog.js";
import { ProtocolError } from "./errors.js";

interface Entry<Item> {
  readonly item: Item;
  readonly size: number;
  next: Entry<Item> | undefined;
}

interface Reader<Item> {
  readonly resolve: (result: IteratorResult<Item, undefined>) => void;
  readonly reject: (error: unknown) => void;
}

/** Holds received items for a `for await` loop, within the bound of its backlog. */
export class Queue<Item> implements AsyncIterableIterator<Item> {
  readonly #what: string;
  readonly #backlog: Backlog;
  readonly #onEnd: () => void;
  readonly #readers: Reader<Item>[] = [];
  #first: Entry<Item> | undefined;
  #last: Entry<Item> | undefined;
  #hasEnded = false;
  #failure: { error: unknown } | undefined;

  /** `what` names the items in an error. `onEnd` is called once, when no more are wanted. */
  constructor(what: string, backlog: Backlog, onEnd: () => void) {
    this.#what = what;
    this.#backlog = backlog;
    this.#onEnd = onEnd;
  }

  /** Adds an item whose frame had this size. */
  push(item: Item, size: number): void {
    if (this.#hasEnded) return;
    const reader = this.#readers.shift();
    if (reader) return reader.resolve({ done: false, value: item });
    if (this.#backlog.isFull) {
      return this.end({ error: new ProtocolError(`the reader of ${this.#what} fell too far behind (maxBacklogBytes)`) });
    }
    this.#backlog.add(size);
    const entry: Entry<Item> = { item, size, next: undefined };
    if (this.#last) this.#last.next = entry;
    else this.#first = entry;
    this.#last = entry;
  }

  /** Takes no more items. The loop gets those that wait, and then ends or throws. Only the first call counts. */
  end(failure?: { error: unknown }): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#failure = failure;
    this.#backlog.release();
    this.#onEnd();
    for (const { resolve, reject } of this.#readers.splice(0)) this.next().then(resolve, reject);
  }

  /** Like `end`, but drops the items that wait. */
  cancel(failure?: { error: unknown }): void {
    while (this.#first) this.#take(this.#first);
    if (this.#hasEnded) this.#failure = failure;
    this.end(failure);
  }

  next(): Promise<IteratorResult<Item, undefined>> {
    if (this.#first) return Promise.resolve({ done: false, value: this.#take(this.#first) });
    return new Promise((resolve, reject) => {
      if (!this.#hasEnded) return void this.#readers.push({ resolve, reject });
      const failure = this.#failure;
      this.#failure = undefined;
      if (failure) reject(failure.error);
      else resolve({ done: true, value: undefined });
    });
  }

  /** Called when a loop is left early. */
  return(): Promise<IteratorResult<Item, undefined>> {
    this.cancel();
    return this.next();
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #take({ item, size, next }: Entry<Item>): Item {
    this.#first = next;
    if (!next) this.#last = undefined;
    this.#backlog.remove(size);
    return item;
  }
}
