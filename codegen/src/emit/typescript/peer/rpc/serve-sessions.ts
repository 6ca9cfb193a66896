import { ErrorCode } from "./errors.js";
import { SESSION_HEADER, VERSION_HEADER } from "./http-events.js";
import { messagesOf, parse, type Message } from "./http.js";
import { isRequest } from "./messages.js";
import { valueAt } from "./protocol.js";
import { accepted, Outlet } from "./serve-events.js";
import { ask, jsonResponse, refusal, whenAborted, type Connect, type HttpService } from "./serve.js";
import type { Link, Receiver } from "./transport.js";

/** Past this many, a new session ends the idle one that was used longest ago. */
const MOST_SESSIONS = 1024;

/** MCP's Streamable HTTP, with a server for each session. */
export function sessionHttp(connect: Connect): HttpService {
  /** The one that was used last comes last. */
  const sessions = new Map<string, HttpSession>();

  const find = (request: Request): HttpSession | Response => {
    const id = request.headers.get(SESSION_HEADER);
    if (id === null) return refusal(400, "call `initialize` first, and send the `Mcp-Session-Id` of its response");
    const session = sessions.get(id);
    if (!session) return refusal(404, "the session has ended; call `initialize` again");
    if ((request.headers.get(VERSION_HEADER) ?? session.version) !== session.version) {
      return refusal(400, "`MCP-Protocol-Version` is not the version that `initialize` gave");
    }
    sessions.delete(id);
    sessions.set(id, session);
    return session;
  };
  const inSession =
    (answer: (session: HttpSession, request: Request) => Response | Promise<Response>) =>
    (request: Request): Response | Promise<Response> => {
      const session = find(request);
      return session instanceof Response ? session : answer(session, request);
    };

  const start = async (request: Request, text: string, frame: unknown): Promise<Response> => {
    if (sessions.size >= MOST_SESSIONS) {
      const idle = [...sessions.values()].find((session) => session.isIdle);
      if (!idle) return refusal(503, `${MOST_SESSIONS} sessions are at work`);
      idle.end("the session was idle, and gave way to a new one");
    }
    const id = crypto.randomUUID();
    const session = new HttpSession(() => sessions.delete(id));
    sessions.set(id, session);
    await session.connect(connect, request);
    const response = await session.initialize(request, text, frame);
    if (sessions.has(id)) response.headers.set(SESSION_HEADER, id);
    return response;
  };

  return {
    async post(request, text) {
      const frame = parse(text);
      if (frame === undefined) return refusal(400, "the body is not JSON", ErrorCode.parseError);
      if (isRequest(frame) && frame.method === "initialize") return start(request, text, frame);
      const session = find(request);
      return session instanceof Response ? session : session.post(request, text, frame);
    },
    others: new Map([
      ["GET", inSession((session, request) => session.listen(request))],
      ["DELETE", inSession(end)],
    ]),
  };
}

function end(session: HttpSession): Response {
  session.end("the client ended the session");
  return new Response(null);
}

/** The link of one session. It picks a response for each message of the server. */
class HttpSession implements Link {
  version: unknown;
  readonly #onClose: () => void;
  /** The responses that wait for their replies, oldest first, each with its requests. */
  readonly #posts = new Map<Outlet, readonly Message[]>();
  #listening: Outlet | undefined;
  /** What the server sent while no response was open. */
  #held: string[] = [];
  #heldBytes = 0;
  #receiver: Receiver | undefined;

  constructor(onClose: () => void) {
    this.#onClose = onClose;
  }

  get isIdle(): boolean {
    return this.#receiver !== undefined && this.#posts.size === 0 && !this.#listening;
  }

  async connect(connect: Connect, request: Request): Promise<void> {
    this.#receiver = await connect(request, this);
  }

  /** A session whose `initialize` fails ends at once. */
  initialize(request: Request, text: string, frame: unknown): Promise<Response> {
    return this.#call(request, text, frame, (reply = "") => {
      this.version = valueAt(parse(reply), ["result", "protocolVersion"]);
      if (this.version === undefined) this.end("`initialize` failed");
    });
  }

  async post(request: Request, text: string, frame: unknown): Promise<Response> {
    if (messagesOf(frame).some(isRequest)) return this.#call(request, text, frame);
    const fault = this.#receiver && (await ask(this.#receiver, text, frame));
    return fault === undefined ? accepted() : jsonResponse(fault, 400);
  }

  /** Opens the stream of the messages that belong to no request. It replaces an earlier one, which may have broken. */
  listen(request: Request): Promise<Response> {
    this.#listening?.end();
    const outlet = this.#outlet(request);
    this.#listening = outlet;
    outlet.open();
    this.#flush(outlet);
    return outlet.response;
  }

  end(reason: string): void {
    this.#receiver?.closed(reason);
    this.#onClose();
  }

  /** A message goes before the reply that it may belong to, so that the client gets the two in order. */
  send(text: string): void {
    const posts = [...this.#posts];
    const token = posts.length > 1 ? valueAt(parse(text), ["params", "progressToken"]) : undefined;
    const hasToken = (request: Message): boolean =>
      token !== undefined && valueAt(request, ["params", "_meta", "progressToken"]) === token;
    const outlet = (posts.find(([, requests]) => requests.some(hasToken)) ?? posts.at(-1))?.[0] ?? this.#listening;
    if (outlet) return outlet.send(text);
    this.#held.push(text);
    this.#heldBytes += text.length;
  }

  unsent(): number {
    const outlets = [...this.#posts.keys(), this.#listening];
    return outlets.reduce((sum, outlet) => sum + (outlet?.unsent ?? 0), this.#heldBytes);
  }

  close(): void {
    this.#onClose();
    this.#listening?.end();
  }

  #call(
    request: Request,
    text: string,
    frame: unknown,
    onReply?: (reply: string | undefined) => void,
  ): Promise<Response> {
    const outlet = this.#outlet(request);
    this.#posts.set(outlet, messagesOf(frame).filter(isRequest));
    this.#flush(outlet);
    this.#receiver?.frame(text, frame, (reply) => {
      this.#posts.delete(outlet);
      outlet.end(reply);
      onReply?.(reply);
    });
    return outlet.response;
  }

  /** A client that drops a response has not cancelled its request, so only the response is forgotten. */
  #outlet(request: Request): Outlet {
    const forget = (): void => {
      this.#posts.delete(outlet);
      if (this.#listening === outlet) this.#listening = undefined;
      outlet.end();
    };
    const outlet = new Outlet(forget);
    queueMicrotask(() => whenAborted(request, forget));
    return outlet;
  }

  #flush(outlet: Outlet): void {
    for (const text of this.#held) outlet.send(text);
    this.#held = [];
    this.#heldBytes = 0;
  }
}
