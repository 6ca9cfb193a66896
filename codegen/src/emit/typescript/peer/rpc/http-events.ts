import { errorOf } from "./calls.js";
import { ProtocolError } from "./errors.js";
import { HttpError, HttpLink, parse, readPieces, tooLarge, type Exchange } from "./http.js";
import { isRecord } from "./protocol.js";
import { exceeds } from "./transport.js";

/** What a client of Streamable HTTP must take. */
export const ACCEPT = "application/json, text/event-stream";

/** The headers that name a session, and the version of MCP. */
export const SESSION_HEADER = "mcp-session-id";
export const VERSION_HEADER = "mcp-protocol-version";

/** How long a stream may stay open after its reply. If the server ends it in time, its socket is used again. */
const LINGER_MS = 1000;

/** Where a stream of events has got to. It outlives a response, so that the stream can be resumed. */
export interface Cursor {
  lastEventId?: string;
  retryMs?: number;
  /** Set when the stream has failed in a way that resuming would not mend. */
  isSpoiled?: boolean;
}

/** Whether the body is a stream of server-sent events. */
export function isEventStream({ ok, headers }: Response): boolean {
  return ok && /^\s*text\/event-stream\b/i.test(headers.get("content-type") ?? "");
}

/** What all versions of MCP's Streamable HTTP share: a response may be a stream of frames. */
export class StreamableLink extends HttpLink {
  /** Reads the response to a POST, of either kind. */
  protected async readResponse(exchange: Exchange, response: Response, cursor: Cursor = {}): Promise<void> {
    if (!isEventStream(response)) return this.readReply(exchange, response);
    await this.readEvents(response, cursor, exchange.controller.signal, exchange);
    if (exchange.waiting.size > 0) throw new HttpError("the stream ended before the reply", response);
  }

  /** Delivers the frames of a stream until it ends. */
  protected async readEvents(
    response: Response,
    cursor: Cursor,
    signal: AbortSignal,
    exchange?: Exchange,
  ): Promise<void> {
    let linger: ReturnType<typeof setTimeout> | undefined;
    const take = (text: string): void => {
      const frame = parse(text);
      if (frame === undefined)
        return this.receiver.failed?.(new ProtocolError("the server sent an event that is not JSON"));
      if (exchange?.waiting.size && isRecord(frame) && frame["id"] == null && frame["error"] != null) {
        cursor.isSpoiled = true;
        throw errorOf(frame["error"]);
      }
      this.deliver(text, frame);
      if (exchange?.waiting.size === 0) linger ??= setTimeout(() => exchange.controller.abort(), LINGER_MS);
    };
    try {
      await readPieces(response, signal, eventParser(response, cursor, this.receiver.maxFrameBytes, take));
    } finally {
      clearTimeout(linger);
    }
  }
}

/** Makes a function that takes the text of a stream piece by piece, and passes on the data of each message. */
function eventParser(
  response: Response,
  cursor: Cursor,
  maxBytes: number,
  take: (data: string) => void,
): (piece: string) => void {
  let unfinished = "";
  let followsReturn = false;
  let data = "";
  let type = "";
  let id = cursor.lastEventId;

  const refuse = (): never => {
    cursor.isSpoiled = true;
    throw tooLarge(response, maxBytes);
  };
  const endEvent = (): void => {
    const [text, isMessage] = [data.slice(0, -1), type === "" || type === "message"];
    data = type = "";
    if (exceeds(text, maxBytes)) refuse();
    if (id !== undefined) cursor.lastEventId = id;
    if (isMessage && text.trim() !== "") take(text);
  };
  const readLine = (line: string): void => {
    if (line === "") return endEvent();
    const colon = line.includes(":") ? line.indexOf(":") : line.length;
    const [field, value] = [line.slice(0, colon), line.slice(colon + (line[colon + 1] === " " ? 2 : 1))];
    if (field === "data") data += `${value}\n`;
    else if (field === "event") type = value;
    else if (field === "id" && !value.includes("\0")) id = value;
    else if (field === "retry" && /^\d+$/.test(value)) cursor.retryMs = Number(value);
  };

  return (piece) => {
    if (piece === "") return;
    const lines = piece.slice(followsReturn && piece[0] === "\n" ? 1 : 0).split(/\r\n?|\n/);
    followsReturn = piece.endsWith("\r");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    lines.forEach(readLine);
    if (data.length + unfinished.length > maxBytes + "data: ".length) refuse();
  };
}
