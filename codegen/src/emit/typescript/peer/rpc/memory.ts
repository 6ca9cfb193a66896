import { afterPromises } from "./inbox.js";
import { singleUse, type Receiver, type Transport } from "./transport.js";

/** Two transports that are joined to each other, for a client and a server in one process. Frames pass as JSON text. */
export function memory(): [Transport, Transport] {
  const [first, second] = [new Pipe(), new Pipe()];
  const end = (input: Pipe, output: Pipe): Transport =>
    singleUse("an end of `memory()`", (receiver) => {
      input.update({ receiver });
      return {
        send: (text) => output.write(text),
        unsent: () => output.size,
        pause: (isPaused) => input.update({ isPaused }),
        close: () => output.update({ isClosed: true }),
      };
    });
  return [end(first, second), end(second, first)];
}

interface PipeState {
  receiver?: Receiver;
  isPaused?: boolean;
  isClosed?: boolean;
}

/** Carries frames one way. They arrive in a later task, as they would over a socket. */
class Pipe {
  size = 0;
  readonly #state: PipeState = {};
  #frames: string[] = [];
  #isDue = false;

  write(text: string): void {
    this.#frames.push(text);
    this.size += text.length;
    this.update({});
  }

  update(change: PipeState): void {
    Object.assign(this.#state, change);
    if (this.#isDue) return;
    this.#isDue = true;
    afterPromises(() => this.#deliver());
  }

  #deliver(): void {
    this.#isDue = false;
    const { receiver } = this.#state;
    if (!receiver) return;
    const frames = this.#frames;
    this.#frames = [];
    for (const [index, text] of frames.entries()) {
      if (this.#state.isPaused) {
        this.#frames = frames.slice(index).concat(this.#frames);
        break;
      }
      this.size -= text.length;
      receiver.frame(text);
    }
    if (this.#state.isClosed && this.#frames.length === 0) {
      receiver.closed(`the ${receiver.peer ?? "server"} closed the connection`);
    }
  }
}
