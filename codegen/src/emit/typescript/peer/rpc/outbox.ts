import { writeJson } from "../runtime/bigint.js";
import { ClosedError, ProtocolError } from "./errors.js";
import { afterPromises } from "./inbox.js";
import { MIB, type Settings } from "./settings.js";
import { exceeds, type Link } from "./transport.js";

/** A request or a notification. */
interface Outgoing {
  readonly jsonrpc: "2.0";
  readonly id?: number;
  readonly method: string;
  readonly params: unknown;
}

/** What an outbox asks of its connection. */
interface Faults {
  /** Fails the call with this id, or reports a notification that was not sent. */
  refuse(id: number | undefined, error: Error): void;
  end(error: ClosedError): void;
}

/** A WebSocket has no event for an emptied buffer, so `drained` looks this often. */
const POLL_MS = 4;
/** One call of `drained` in this many lets I/O run, which a loop that only awaits promises would never do. */
const CALLS_PER_TURN = 256;

/** Writes a connection's frames, within its limits. */
export class Outbox {
  readonly #link: Link;
  readonly #settings: Settings;
  readonly #faults: Faults;
  /** The messages of the batch that is being gathered. */
  #batch: { id: number | undefined; text: string }[] | undefined;
  #ended: ClosedError | undefined;
  #drainCalls = 0;

  constructor(link: Link, settings: Settings, faults: Faults) {
    this.#link = link;
    this.#settings = settings;
    this.#faults = faults;
  }

  /** The text of a message. It throws if that cannot be sent. */
  encode(message: Outgoing): string {
    if (this.#ended) throw this.#ended;
    const { maxFrameBytes } = this.#settings;
    if (this.#link.isReplyOnly) {
      throw new ProtocolError(`\`${message.method}\` cannot be sent, since this transport carries only replies`);
    }
    const text = writeJson(message);
    if (exceeds(text, maxFrameBytes)) {
      throw new ProtocolError(`\`${message.method}\` is larger than ${maxFrameBytes} bytes (maxFrameBytes)`);
    }
    return text;
  }

  /** Sends a request or a notification, alone or in the batch that is being gathered. */
  send(text: string, id?: number): void {
    if (this.#batch) this.#batch.push({ id, text });
    else this.write(text);
  }

  /** Sends a whole frame, unless the connection has ended. */
  write(text: string): void {
    if (this.#ended) return;
    const { peer, maxFrameBytes, maxBacklogBytes } = this.#settings;
    // Otherwise a client that calls and never reads could fill the server's memory.
    if (peer === "client" && (this.#link.unsent?.() ?? 0) > maxFrameBytes + maxBacklogBytes) {
      return this.#faults.end(new ClosedError("the client fell too far behind in reading (maxBacklogBytes)"));
    }
    this.#link.send(text);
  }

  /** Sends as one frame the messages that `add` sends before it returns. */
  batch<Result>(add: () => Result): Result {
    const { protocol, maxFrameBytes } = this.#settings;
    if (this.#batch || protocol.noBatches) return add();
    const batch: { id: number | undefined; text: string }[] = (this.#batch = []);
    try {
      return add();
    } finally {
      this.#batch = undefined;
      const text = `[${batch.map((message) => message.text).join(",")}]`;
      if (exceeds(text, maxFrameBytes)) {
        const error = new ProtocolError(`the batch is larger than ${maxFrameBytes} bytes (maxFrameBytes)`);
        for (const id of new Set(batch.map((message) => message.id))) this.#faults.refuse(id, error);
      } else if (batch.length > 0) this.write(text);
    }
  }

  /** Resolves when little is left unsent, or the connection has ended. */
  async drained(): Promise<void> {
    if (++this.#drainCalls % CALLS_PER_TURN === 0) await new Promise<void>((resolve) => afterPromises(resolve));
    while (!this.#ended && (this.#link.unsent?.() ?? 0) > MIB) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  /** Sends nothing more. */
  close(error: ClosedError): void {
    this.#ended = error;
  }
}
