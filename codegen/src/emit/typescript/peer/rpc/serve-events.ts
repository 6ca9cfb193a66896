import { jsonResponse } from "./serve.js";

/** The response to one request of Streamable HTTP: plain JSON if the reply is all that it carries, or else events. */
export class Outlet {
  readonly response: Promise<Response>;
  readonly #onCancel: () => void;
  #respond!: (response: Response) => void;
  #events: ReadableStreamDefaultController<Uint8Array> | undefined;
  #hasEnded = false;

  /** `onCancel` is called if the client stops reading the events. */
  constructor(onCancel: () => void) {
    this.#onCancel = onCancel;
    this.response = new Promise((resolve) => (this.#respond = resolve));
  }

  /** How many bytes the client has yet to read. */
  get unsent(): number {
    return this.#hasEnded ? 0 : -(this.#events?.desiredSize ?? 0);
  }

  /** Sends a frame as an event. */
  send(text: string): void {
    this.#write(`data: ${text}\n\n`);
  }

  /** Starts the stream before it has an event. Some servers send no headers until the body has begun. */
  open(): void {
    this.#write(": open\n\n");
  }

  /** Ends the response, with the reply if there is one. `status` counts only if no event has been sent. */
  end(reply?: string, status = 200): void {
    if (this.#hasEnded) return;
    if (reply !== undefined && !this.#events) this.#respond(jsonResponse(reply, status));
    else {
      if (reply !== undefined) this.send(reply);
      this.#stream().close();
    }
    this.#hasEnded = true;
  }

  #write(text: string): void {
    if (!this.#hasEnded) this.#stream().enqueue(new TextEncoder().encode(text));
  }

  #stream(): ReadableStreamDefaultController<Uint8Array> {
    if (this.#events) return this.#events;
    let events!: ReadableStreamDefaultController<Uint8Array>;
    const body = new ReadableStream<Uint8Array>(
      {
        start: (controller) => void (events = controller),
        cancel: () => {
          this.#hasEnded = true;
          this.#onCancel();
        },
      },
      { highWaterMark: 0, size: (bytes) => bytes.length },
    );
    const headers = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" };
    this.#respond(new Response(body, { headers }));
    return (this.#events = events);
  }
}

/** The response to a frame that needs no reply. */
export function accepted(): Response {
  return new Response(null, { status: 202 });
}
