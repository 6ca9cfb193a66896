/** Runs a function after the pending promise callbacks. Node's `setImmediate` avoids a timer's delay. */
export const afterPromises: (run: () => void) => unknown =
  (globalThis as { setImmediate?: (run: () => void) => unknown }).setImmediate ?? setTimeout;

/**
 * Makes code that uses `await` see messages in the order in which they arrived.
 *
 * A reply and the notification after it often arrive in one read. Were both delivered at once, the listener
 * would run before the code that awaits the reply. So what follows a reply waits until that code has run.
 */
export class Inbox<Message> {
  readonly #isReply: (message: Message) => boolean;
  readonly #deliver: (message: Message) => void;
  #held: Message[] = [];
  #next = 0;
  #hasJustResumed = false;

  constructor(isReply: (message: Message) => boolean, deliver: (message: Message) => void) {
    this.#isReply = isReply;
    this.#deliver = deliver;
  }

  /** Delivers a message, now or in its turn. */
  push(message: Message): void {
    if (this.#held.length === 0 && !this.#mustWait(message)) return this.#deliver(message);
    if (this.#held.push(message) === 1) afterPromises(() => this.#drain());
  }

  /** Notes that a delivery has settled a promise. */
  resumed(): void {
    if (this.#hasJustResumed) return;
    this.#hasJustResumed = true;
    // In Node, this is far cheaper than `queueMicrotask`.
    void Promise.resolve().then(() => (this.#hasJustResumed = false));
  }

  #mustWait(message: Message): boolean {
    return this.#hasJustResumed && !this.#isReply(message);
  }

  #drain(): void {
    while (this.#next < this.#held.length) {
      const message = this.#held[this.#next] as Message;
      if (this.#mustWait(message)) return this.#pause();
      this.#next += 1;
      this.#deliver(message);
    }
    this.#held = [];
    this.#next = 0;
  }

  #pause(): void {
    // A queue that never runs empty must still release the messages that it has delivered.
    if (this.#next * 2 > this.#held.length) {
      this.#held = this.#held.slice(this.#next);
      this.#next = 0;
    }
    afterPromises(() => this.#drain());
  }
}
