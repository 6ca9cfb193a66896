import { MIB } from "./settings.js";
import type { Link } from "./transport.js";

/** What a waiting message is taken to cost besides its text. */
const OVERHEAD_BYTES = 256;
/** How long a reader may take over one message and still hold up the link. */
const PATIENCE_MS = 1000;

/** Pauses the link while a reader of notifications is behind. */
export class Throttle {
  /** How many readers have messages waiting. */
  busy = 0;
  readonly #behind = new Set<Backlog>();
  #urgentCalls = 0;
  #link: Link | undefined;
  #isPaused = false;

  /** Moves to another link, or to none. The old one is left reading. */
  attach(link: Link | undefined): void {
    if (this.#isPaused) this.#link?.pause?.(false);
    this.#link = link;
    this.#isPaused = false;
    this.#update();
  }

  /** Notes whether a reader wants the link paused. */
  set(reader: Backlog, isBehind: boolean): void {
    if (isBehind) this.#behind.add(reader);
    else this.#behind.delete(reader);
    this.#update();
  }

  /** Keeps the link reading until a reply has come, if a reader is at work: it may be waiting for that reply. */
  letThrough(reply: Promise<unknown>): Promise<unknown> {
    if (this.busy === 0) return reply;
    const count = (change: number): void => {
      this.#urgentCalls += change;
      this.#update();
    };
    count(1);
    return reply.finally(() => count(-1));
  }

  #update(): void {
    const mustPause = this.#behind.size > 0 && this.#urgentCalls === 0;
    if (mustPause !== this.#isPaused) this.#link?.pause?.((this.#isPaused = mustPause));
  }
}

/**
 * The messages that one reader has yet to finish.
 *
 * A reader that falls behind pauses the link. One that stands still does not, since it may be waiting for a later
 * message. So its backlog can grow to the limit.
 */
export class Backlog {
  readonly #throttle: Throttle;
  readonly #maxBytes: number;
  readonly #pauseBytes: number;
  #bytes = 0;
  #hasMoved = true;
  #watch: ReturnType<typeof setInterval> | undefined;

  constructor(throttle: Throttle, maxBytes: number) {
    this.#throttle = throttle;
    this.#maxBytes = maxBytes;
    this.#pauseBytes = Math.min(MIB, maxBytes / 4);
  }

  /** Whether it is past its limit. */
  get isFull(): boolean {
    return this.#bytes > this.#maxBytes;
  }

  /** Counts a message whose text has this size. */
  add(size: number): void {
    if (this.#bytes === 0) this.#throttle.busy += 1;
    this.#bytes += size + OVERHEAD_BYTES;
    if (this.#bytes <= this.#pauseBytes || !this.#hasMoved || this.#watch !== undefined) return;
    this.#hasMoved = false;
    this.#watch = setInterval(() => (this.#hasMoved ? (this.#hasMoved = false) : this.release()), PATIENCE_MS);
    this.#throttle.set(this, true);
  }

  /** Counts a message as finished. */
  remove(size: number): void {
    this.#bytes -= size + OVERHEAD_BYTES;
    this.#hasMoved = true;
    if (this.#bytes === 0) this.#throttle.busy -= 1;
    if (this.#bytes <= this.#pauseBytes / 2) this.release();
  }

  /** Stops holding up the link. */
  release(): void {
    if (this.#watch === undefined) return;
    clearInterval(this.#watch);
    this.#watch = undefined;
    this.#throttle.set(this, false);
  }
}
