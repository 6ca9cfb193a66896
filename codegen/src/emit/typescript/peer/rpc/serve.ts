import { ErrorCode } from "./errors.js";
import { errorReply } from "./messages.js";
import { MIB, type Settings } from "./settings.js";
import type { Link, Receiver, Transport } from "./transport.js";

/** Answers an HTTP request, as `Deno.serve`, `Bun.serve`, Hono and a route of Next.js expect. */
export type FetchHandler = (request: Request) => Promise<Response>;

/** Which HTTP requests a server takes. */
export interface FetchOptions {
  /** The origins of the web pages that may call it, such as `https://example.com`. They also get CORS headers. */
  origins?: readonly string[] | undefined;
  /** The size of the largest body: 10 MiB by default. */
  maxBodyBytes?: number | undefined;
}

/** Starts a server whose frames go to `link`, and sets it up for `request`. */
export type Connect = (request: Request, link: Link) => Promise<Receiver>;

/** One kind of JSON-RPC over HTTP. */
export interface HttpService {
  /** Answers a POST with this body. */
  post(request: Request, text: string): Promise<Response>;
  /** By HTTP method, how it answers other requests. */
  readonly others?: ReadonlyMap<string, (request: Request) => Response | Promise<Response>>;
}

/** The size of the largest body, and the option that sets it. */
interface BodyLimit {
  readonly bytes: number;
  readonly option: string;
}

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

/** Makes a handler for one kind of HTTP service. `open` starts a server and sets it up. */
export function serveHttp(
  open: (transport: Transport, request: Request) => unknown,
  service: (connect: Connect) => HttpService,
  { origins = [], maxBodyBytes = 10 * MIB }: FetchOptions,
  { maxFrameBytes, report }: Settings,
): FetchHandler {
  // A body is one frame, so a service may pass it on already parsed.
  const limit: BodyLimit =
    maxFrameBytes < maxBodyBytes
      ? { bytes: maxFrameBytes, option: "maxFrameBytes" }
      : { bytes: maxBodyBytes, option: "maxBodyBytes" };
  const allowed = new Set(origins.map((origin) => origin.replace(/\/$/, "")));
  const http = service(async (request, link) => {
    let receiver!: Receiver;
    const transport: Transport = (given) => {
      receiver = given;
      return link;
    };
    try {
      await open(transport, request);
    } catch (error) {
      receiver.closed("the server could not be set up", error);
      throw error;
    }
    return receiver;
  });
  const answer = (request: Request): Promise<Response> =>
    route(request, http, limit).catch((error: unknown) => {
      report(error);
      return refusal(500, "the server failed", ErrorCode.internalError);
    });

  return async (request) => {
    const origin = request.headers.get("origin");
    if (origin === null || isOwnLoopback(origin, request)) return answer(request);
    if (!allowed.has(origin)) return refusal(403, "a page of this origin may not call the server (origins)");
    const response = request.method === "OPTIONS" ? preflight(request, http) : await answer(request);
    response.headers.set("access-control-allow-origin", origin);
    response.headers.set("access-control-expose-headers", "*");
    response.headers.set("vary", "origin");
    return response;
  };
}

/** Plain JSON-RPC: each POST is a connection for one frame, and the response is its reply. */
export function plainHttp(connect: Connect): HttpService {
  return {
    async post(request, text) {
      const receiver = await connect(request, { isReplyOnly: true, send() {}, close() {} });
      whenAborted(request, () => receiver.closed("the client left"));
      const reply = await ask(receiver, text);
      receiver.closed("the request was answered");
      return reply === undefined ? new Response(null, { status: 204 }) : jsonResponse(reply);
    },
  };
}

/** Gives a server one frame, and waits for its reply, if it has one. */
export function ask(server: Receiver, text: string, parsed?: unknown): Promise<string | undefined> {
  return new Promise((resolve) => server.frame(text, parsed, resolve));
}

/** Calls `then` when the client has left, which may be now. */
export function whenAborted({ signal }: Request, then: () => void): void {
  if (signal.aborted) then();
  else signal.addEventListener("abort", then);
}

/** A response whose body is one frame. */
export function jsonResponse(text: string, status = 200): Response {
  return new Response(text, { status, headers: { "content-type": "application/json" } });
}

/** An error status, with a JSON-RPC error that says why. */
export function refusal(status: number, message: string, code: number = ErrorCode.invalidRequest): Response {
  return jsonResponse(JSON.stringify(errorReply(null, code, message)), status);
}

/** A public origin is not trusted for being the server's own, since any site can point its name at this address. */
function isOwnLoopback(origin: string, request: Request): boolean {
  const own = new URL(request.url);
  return origin === own.origin && LOOPBACK.test(own.hostname);
}

function methodsOf({ others }: HttpService): string {
  return ["POST", ...(others?.keys() ?? [])].join(", ");
}

function preflight(request: Request, http: HttpService): Response {
  const headers = {
    "access-control-allow-methods": methodsOf(http),
    "access-control-allow-headers": request.headers.get("access-control-request-headers") ?? "",
  };
  return new Response(null, { status: 204, headers });
}

async function route(request: Request, http: HttpService, limit: BodyLimit): Promise<Response> {
  const { method, headers } = request;
  const other = http.others?.get(method);
  if (other) return other(request);
  if (method !== "POST") {
    const response = refusal(405, "send a POST");
    response.headers.set("allow", methodsOf(http));
    return response;
  }
  const isJson = /^\s*application\/json\s*(?:;|$)/i.test(headers.get("content-type") ?? "");
  if (!isJson || (headers.get("content-encoding") ?? "identity") !== "identity") {
    return refusal(415, "send `Content-Type: application/json`, with no compression");
  }
  const body = await readBody(request, limit).catch(() => refusal(400, "the body broke off or is not UTF-8"));
  return typeof body === "string" ? http.post(request, body) : body;
}

async function readBody(request: Request, limit: BodyLimit): Promise<string | Response> {
  const tooLarge = (): Response => refusal(413, `the body is larger than ${limit.bytes} bytes (${limit.option})`);
  if (Number(request.headers.get("content-length")) > limit.bytes) return tooLarge();
  const reader = request.body?.getReader();
  // One buffer, since a list of pieces or a string joined from them would take many times the limit for tiny pieces.
  let buffer = new Uint8Array(0);
  let size = 0;
  for (let piece; (piece = await reader?.read()) && !piece.done; ) {
    const end = size + piece.value.length;
    if (end > limit.bytes) return tooLarge();
    if (end > buffer.length) {
      const larger = new Uint8Array(Math.max(end, 2 * size));
      larger.set(buffer);
      buffer = larger;
    }
    buffer.set(piece.value, size);
    size = end;
  }
  return new TextDecoder("utf-8", { fatal: true }).decode(buffer.subarray(0, size));
}
