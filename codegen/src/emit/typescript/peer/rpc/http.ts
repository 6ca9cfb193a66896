import { errorOf } from "./calls.js";
import { RpcError } from "./errors.js";
import { isRecord } from "./protocol.js";
import type { Link, Receiver, Transport } from "./transport.js";

/** A JSON-RPC message. */
export type Message = Record<string, unknown>;

/** HTTP headers, by name. */
export type HeaderValues = Record<string, string>;

/** How to make HTTP requests. */
export interface HttpOptions {
  /** Headers for every request, or a function that gives them for each. They never go to another origin. */
  headers?: HeaderValues | (() => HeaderValues | PromiseLike<HeaderValues>) | undefined;
  /** The function to use in place of the global `fetch`, as for cookies or a proxy. */
  fetch?: ((url: string, init: RequestInit) => Promise<Response>) | undefined;
}

/** An HTTP request brought no reply. The connection goes on. */
export class HttpError extends Error {
  override readonly name = "HttpError";
  /** The status of the response, or `undefined` if none came. */
  readonly status: number | undefined;
  /** The headers of the response, such as `retry-after`. */
  readonly headers: Headers | undefined;
  /** The body of the response, if it was read. */
  readonly body: string | undefined;

  constructor(message: string, response?: Response, details: { body?: string; cause?: unknown } = {}) {
    const status = response?.status ? ` (HTTP status ${response.status})` : "";
    super(message + status, details.cause === undefined ? {} : { cause: details.cause });
    this.status = response?.status;
    this.headers = response?.headers;
    this.body = details.body;
  }
}

/** One POST, and the calls that wait for its response. */
export interface Exchange {
  readonly text: string;
  /** At least the `id` and `method` of each message. */
  readonly messages: readonly Message[];
  readonly waiting: Set<unknown>;
  readonly controller: AbortController;
}

/** How the client starts a request. Parsing only that much makes a large call far cheaper. */
const CALL_HEAD = /^\{"jsonrpc":"2\.0","id":\d+,"method":"[^"\\]*"/;
const MOST_REDIRECTS = 5;
/** How long closing waits for what is still being sent. */
const CLOSING_MS = 5000;

/** Plain JSON-RPC over HTTP: each frame is a POST, and the response is its reply. */
export function http(url: string | URL, options: HttpOptions = {}): Transport {
  return (receiver) => new HttpLink(url, options, receiver).asLink();
}

/** The link of {@link http}. MCP's transports extend it. */
export class HttpLink {
  protected readonly receiver: Receiver;
  readonly #url: string;
  readonly #options: HttpOptions;
  readonly #running = new Map<Exchange, Promise<void>>();
  readonly #byCall = new Map<unknown, Exchange>();

  constructor(url: string | URL, options: HttpOptions, receiver: Receiver) {
    this.#url = String(url);
    this.#options = options;
    this.receiver = receiver;
  }

  /** A plain object, which a transport that wraps this one can spread. */
  asLink(): Link {
    return { send: (text) => this.send(text), abandon: (id) => this.abandon(id), close: () => this.close() };
  }

  send(text: string): void {
    const head = CALL_HEAD.exec(text)?.[0];
    const messages = messagesOf(JSON.parse(head ? `${head}}` : text));
    const waiting = new Set(messages.filter(isCall).map(({ id }) => id));
    const exchange = { text, messages, waiting, controller: new AbortController() };
    for (const id of waiting) this.#byCall.set(id, exchange);
    this.#running.set(exchange, this.#run(exchange));
  }

  abandon(id: number): boolean {
    const exchange = this.#release(id);
    if (exchange?.waiting.size === 0 && exchange.messages.every(isCall)) exchange.controller.abort();
    return false;
  }

  /** Drops the calls, and lets the other messages arrive. */
  async close(): Promise<void> {
    for (const { messages, controller } of this.#running.keys())
      if (messages.every(isCall)) controller.abort();
    await waitBriefly(Promise.all(this.#running.values()));
    for (const { controller } of this.#running.keys()) controller.abort();
  }

  /** Sends the frame, and delivers what comes back. It throws for the calls that are left with no reply. */
  protected async carry(exchange: Exchange): Promise<void> {
    await this.readReply(exchange, await this.post(exchange, { accept: "application/json" }));
  }

  protected post({ text, controller }: Exchange, headers: HeaderValues): Promise<Response> {
    return this.fetch("POST", { "content-type": "application/json", ...headers }, controller.signal, text);
  }

  /** Makes one request. It follows only the redirects that keep its origin, method and body. */
  protected async fetch(
    method: string,
    ownHeaders: HeaderValues,
    signal: AbortSignal,
    body: string | null = null,
  ): Promise<Response> {
    const { fetch = globalThis.fetch, headers: given = {} } = this.#options;
    const headers = { ...ownHeaders };
    for (const [name, value] of Object.entries(typeof given === "function" ? await given() : given)) {
      headers[name.toLowerCase()] = value;
    }
    for (let url = this.#url, redirects = 0; ; redirects++) {
      const response = await fetch(url, { method, headers, body, signal, redirect: "manual" }).catch(
        unreached,
      );
      // A browser does not show where a redirect leads.
      const isRedirect =
        response.type === "opaqueredirect" || (response.status >= 300 && response.status < 400);
      if (!isRedirect) return response;
      discard(response);
      const next = redirects < MOST_REDIRECTS ? sameOriginTarget(response) : undefined;
      if (!next)
        throw new HttpError("the server redirects the request; use the address that it leads to", response);
      url = next;
    }
  }

  /** Reads a response whose body is one frame. */
  protected async readReply(exchange: Exchange, response: Response): Promise<void> {
    const body = await readBody(response, exchange.controller.signal, this.receiver.maxFrameBytes);
    const hasCalls = exchange.messages.some(isCall);
    if (response.ok && !hasCalls) return;
    const frame = parse(body);
    const replies = messagesOf(frame).filter((message) => message["method"] == null);
    const refusal = replies.find(({ id, error }) => id == null && error != null);
    if (!response.ok) {
      // Some servers give an error reply a status to match.
      for (const { id, error } of replies) {
        if (error == null || !exchange.waiting.has(id)) continue;
        this.#fail(id, Object.assign(errorOf(error), { status: response.status }));
      }
    }
    if (replies.some(({ id }) => exchange.waiting.has(id))) this.deliver(body, frame);
    if (hasCalls && exchange.waiting.size === 0) return;

    const cause = refusal && errorOf(refusal["error"]);
    if (response.ok && cause instanceof RpcError) throw cause;
    const fault = response.ok ? "the response has no reply to the call" : "the server refused the request";
    throw new HttpError(cause ? `${fault}: ${cause.message}` : fault, response, { body, cause });
  }

  /** Hands a frame of the server to the client. */
  protected deliver(text: string, frame: unknown): void {
    for (const { id, method } of messagesOf(frame)) if (method == null) this.#release(id);
    this.receiver.frame(text, frame);
  }

  /** The request that a reply answers, if its call still waits. */
  protected requestOf(reply: Message): Message | undefined {
    if (reply["method"] != null) return undefined;
    return this.#byCall.get(reply["id"])?.messages.find(({ id }) => id === reply["id"]);
  }

  async #run(exchange: Exchange): Promise<void> {
    try {
      await this.carry(exchange);
    } catch (error) {
      if (!exchange.messages.some(isCall)) this.#fail(undefined, error);
      for (const id of exchange.waiting) this.#fail(id, error);
    }
    this.#running.delete(exchange);
  }

  #fail(id: unknown, error: unknown): void {
    this.#release(id);
    if (this.receiver.failed) this.receiver.failed(error, id);
    else this.receiver.closed("an HTTP request failed", error);
  }

  #release(id: unknown): Exchange | undefined {
    const exchange = this.#byCall.get(id);
    this.#byCall.delete(id);
    exchange?.waiting.delete(id);
    return exchange;
  }
}

/** Passes each piece of a body to `take` as text, with its size in bytes. */
export async function readPieces(
  response: Response,
  signal: AbortSignal,
  take: (text: string, bytes: number) => void,
): Promise<void> {
  const reader = response.body?.getReader();
  if (!reader) return;
  const decoder = new TextDecoder();
  const stop = (): void => void reader.cancel().catch(() => {});
  const brokeOff = (cause: unknown): never => {
    throw new HttpError("the response broke off", response, { cause });
  };
  // In Node 20, a read never ends if the request is aborted just as the body does.
  signal.addEventListener("abort", stop);
  try {
    signal.throwIfAborted();
    for (let piece; !(piece = await reader.read().catch(brokeOff)).done;) {
      take(decoder.decode(piece.value, { stream: true }), piece.value.length);
    }
  } catch (error) {
    stop();
    throw error;
  } finally {
    signal.removeEventListener("abort", stop);
  }
}

async function readBody(response: Response, signal: AbortSignal, maxBytes: number): Promise<string> {
  let body = "";
  let size = 0;
  await readPieces(response, signal, (text, bytes) => {
    if ((size += bytes) > maxBytes) throw tooLarge(response, maxBytes);
    body += text;
  });
  return body;
}

/** Waits for `work`, but no longer than closing may take. */
export function waitBriefly(work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, CLOSING_MS);
    const end = (): void => {
      clearTimeout(timer);
      resolve();
    };
    work.then(end, end);
  });
}

/** The error for a frame over the limit. */
export function tooLarge(response: Response, maxBytes: number): HttpError {
  return new HttpError(`the server sent a frame of over ${maxBytes} bytes (maxFrameBytes)`, response);
}

/** Frees a response whose body is not needed. */
export function discard(response: Response): void {
  response.body?.cancel().catch(() => {});
}

/** The value of JSON text, or `undefined`. */
export function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The messages of a frame, which may be a batch. */
export function messagesOf(frame: unknown): Message[] {
  return (Array.isArray(frame) ? frame : [frame]).filter(isRecord);
}

function isCall({ id, method }: Message): boolean {
  return id !== undefined && method !== undefined;
}

// The message leaves out the address and the headers, which may contain a token.
function unreached(cause: unknown): never {
  const reason = (cause as { cause?: { code?: unknown } } | undefined)?.cause?.code;
  throw new HttpError(`the HTTP request failed${reason ? `: ${String(reason)}` : ""}`, undefined, { cause });
}

function sameOriginTarget({ status, headers, url }: Response): string | undefined {
  const location = headers.get("location");
  if (location === null || (status !== 307 && status !== 308)) return undefined;
  try {
    const target = new URL(location, url);
    return target.origin === new URL(url).origin ? target.href : undefined;
  } catch {
    return undefined;
  }
}
