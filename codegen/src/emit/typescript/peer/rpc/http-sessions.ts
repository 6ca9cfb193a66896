import { ACCEPT, isEventStream, SESSION_HEADER, StreamableLink, VERSION_HEADER, type Cursor } from "./http-events.js";
import { discard, HttpError, messagesOf, waitBriefly } from "./http.js";
import type { Exchange, HeaderValues, HttpOptions } from "./http.js";
import { isRecord } from "./protocol.js";
import type { Transport } from "./transport.js";

/** The wait before a stream is opened again, unless the server names one. It doubles with each failure in a row. */
const RETRY_MS = 1000;
const SHORTEST_RETRY_MS = 10;
const LONGEST_RETRY_MS = 2 ** 31 - 1;
const MOST_FAILURES = 4;

/** MCP's Streamable HTTP, with the session that `initialize` starts. */
export function http(url: string | URL, options: HttpOptions = {}): Transport {
  return (receiver) => new SessionLink(url, options, receiver).asLink();
}

class SessionLink extends StreamableLink {
  /** The headers that name the session and its version. */
  #session: HeaderValues = {};
  /** Resolves when the steps of the handshake so far have ended. POSTs could overtake them otherwise. */
  #handshake: Promise<void> = Promise.resolve();
  #endStep: (() => void) | undefined;
  #listening: AbortController | undefined;

  override async close(): Promise<void> {
    await super.close();
    this.#listening?.abort();
    if (!(SESSION_HEADER in this.#session)) return;
    // A server need not allow this, and ends the session by itself then.
    const controller = new AbortController();
    await waitBriefly(this.fetch("DELETE", this.#session, controller.signal).then(discard));
    controller.abort();
  }

  protected override async carry(exchange: Exchange): Promise<void> {
    const method = exchange.messages[0]?.["method"];
    // The server may need a reply before it answers `initialize`.
    if (method === undefined) return this.#carry(exchange, method);
    const earlier = this.#handshake;
    let endStep: (() => void) | undefined;
    if (method === "initialize" || method === "notifications/initialized") {
      this.#handshake = new Promise((resolve) => (endStep = resolve));
    }
    try {
      await earlier;
      if (method === "initialize") {
        this.#listening?.abort();
        this.#session = {};
        this.#endStep = endStep;
      }
      await this.#carry(exchange, method);
      if (method === "notifications/initialized") this.#listen();
    } finally {
      endStep?.();
    }
  }

  protected override deliver(text: string, frame: unknown): void {
    for (const reply of messagesOf(frame)) {
      if (this.requestOf(reply)?.["method"] !== "initialize") continue;
      const version = isRecord(reply["result"]) ? reply["result"]["protocolVersion"] : undefined;
      if (typeof version === "string") this.#session[VERSION_HEADER] = version;
      this.#endStep?.();
    }
    super.deliver(text, frame);
  }

  async #carry(exchange: Exchange, method: unknown): Promise<void> {
    const session = this.#session;
    const response = await this.post(exchange, { accept: ACCEPT, ...session });
    if (response.status === 404 && SESSION_HEADER in session) {
      discard(response);
      throw new HttpError("the session has ended; call `initialize` again", response);
    }
    const id = response.headers.get(SESSION_HEADER);
    if (method === "initialize" && response.ok && id !== null) session[SESSION_HEADER] = id;
    const cursor: Cursor = {};
    try {
      await this.readResponse(exchange, response, cursor);
    } catch (error) {
      const { signal } = exchange.controller;
      if (!cursor.lastEventId || cursor.isSpoiled || exchange.waiting.size === 0) throw error;
      await pause(cursor, 0, signal);
      await this.#follow(session, cursor, signal, exchange);
    }
  }

  /** Opens the stream of the messages that belong to no request. */
  #listen(): void {
    this.#listening?.abort();
    const { signal } = (this.#listening = new AbortController());
    this.#follow(this.#session, {}, signal).catch((error: unknown) => {
      const isNotOffered = error instanceof HttpError && error.status === 405;
      if (!signal.aborted && !isNotOffered) this.receiver.failed?.(error);
    });
  }

  /** Reads a stream by GET, and resumes it each time that it ends, until `exchange` has its reply. */
  async #follow(
    session: HeaderValues,
    cursor: Cursor,
    signal: AbortSignal,
    exchange?: Exchange,
  ): Promise<void> {
    for (let failures = 0; ; await pause(cursor, failures, signal)) {
      try {
        const from: HeaderValues = cursor.lastEventId ? { "last-event-id": cursor.lastEventId } : {};
        const response = await this.fetch(
          "GET",
          { accept: "text/event-stream", ...session, ...from },
          signal,
        );
        if (!isEventStream(response)) {
          discard(response);
          // With 409, the server has yet to notice that the stream broke off.
          cursor.isSpoiled = response.status < 500 && response.status !== 409;
          throw new HttpError("the server refused to open a stream of events", response);
        }
        failures = 0;
        await this.readEvents(response, cursor, signal, exchange);
      } catch (error) {
        if (signal.aborted || cursor.isSpoiled || ++failures === MOST_FAILURES) throw error;
      }
      if (exchange?.waiting.size === 0) return;
    }
  }
}

function pause({ retryMs = RETRY_MS }: Cursor, failures: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const abort = (): void => {
      clearTimeout(timer);
      reject(signal.reason);
    };
    const wake = (): void => {
      signal.removeEventListener("abort", abort);
      resolve();
    };
    const timer = setTimeout(
      wake,
      Math.min(Math.max(retryMs, SHORTEST_RETRY_MS) * 2 ** failures, LONGEST_RETRY_MS),
    );
    signal.addEventListener("abort", abort);
  });
}
