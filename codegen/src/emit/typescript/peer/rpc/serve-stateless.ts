import { reread, writeJson } from "../runtime/bigint.js";
import { ErrorCode, RpcError } from "./errors.js";
import { parse } from "./http.js";
import { errorReply, isId, isRequest } from "./messages.js";
import { headerValue, inBase64, mirroredValues, mirrorsOf, type Names } from "./mirrored-headers.js";
import { isRecord, valueAt } from "./protocol.js";
import { accepted, Outlet } from "./serve-events.js";
import { ask, jsonResponse, refusal, whenAborted, type Connect, type HttpService } from "./serve.js";
import type { Receiver } from "./transport.js";

const HEADER_MISMATCH = -32020;

/** The errors that MCP gives an HTTP status. The last two are a missing capability and an unsupported version. */
const STATUSES = new Map<unknown, number>([
  [ErrorCode.invalidRequest, 400],
  [ErrorCode.methodNotFound, 404],
  [HEADER_MISMATCH, 400],
  [-32021, 400],
  [-32022, 400],
]);

/** MCP's Streamable HTTP with no sessions: a server for each POST, which ends when the client closes the response. */
export function statelessService(names: Names): (connect: Connect) => HttpService {
  return (connect) => ({
    async post(request, text) {
      const message = parse(text);
      if (message === undefined) return refusal(400, "the body is not JSON", ErrorCode.parseError);
      if (!isRecord(message)) return refusal(400, "the body must be one message");
      const refuse = ({ code, message: why, data }: RpcError): string =>
        JSON.stringify(errorReply(isId(message["id"]) ? message["id"] : null, code, why, data));
      const mismatch = checkHeaders(request, message, names);
      if (mismatch) return jsonResponse(refuse(mismatch), 400);

      const leave = (): void => receiver.closed("the client left");
      const outlet = new Outlet(leave);
      const receiver = await connect(request, { send: (text) => outlet.send(text), unsent: () => outlet.unsent, close() {} });
      whenAborted(request, leave);
      const isCall = isRequest(message) && message["method"] === "tools/call";
      const error = isCall && (await checkArguments(request, valueAt(reread(text, message), ["params"]), receiver));
      const replied = (error ? Promise.resolve(refuse(error)) : ask(receiver, text, message)).then((reply) => {
        outlet.end(reply, statusOf(reply));
        receiver.closed("the request was answered");
        return reply;
      });
      return isRequest(message) || (await replied) !== undefined ? outlet.response : accepted();
    },
  });
}

/** A proxy may act on the headers, so they must say what the body says. A notification need not have them. */
function checkHeaders(request: Request, message: unknown, names: Names): RpcError | undefined {
  for (const [header, value] of mirroredValues(message, names)) {
    const given = request.headers.get(header);
    if (typeof value !== "string" || (given === null && !isRequest(message))) continue;
    if (!mirrors(given, value)) return headerMismatch(header);
  }
  return undefined;
}

/** Checks the `Mcp-Param-*` headers of a tool call. Only the server's own list says which arguments have one. */
async function checkArguments(request: Request, params: unknown, server: Receiver): Promise<RpcError | undefined> {
  const tool = await findTool(params, server);
  if (tool instanceof RpcError) return tool;
  for (const [header, path] of mirrorsOf(tool) ?? []) {
    const value = valueAt(params, ["arguments", ...path]);
    if (value != null && !mirrors(request.headers.get(header), value)) return headerMismatch(header);
  }
  return undefined;
}

/** The called tool, as the server lists it to this caller, or the error that the listing ends in. */
async function findTool(params: unknown, server: Receiver): Promise<unknown> {
  const meta = valueAt(params, ["_meta"]);
  const _meta = isRecord(meta) ? { ...meta, progressToken: undefined } : meta;
  const seen = new Set<unknown>();
  for (let cursor: unknown; !seen.has(cursor); ) {
    seen.add(cursor);
    const text = writeJson({ jsonrpc: "2.0", id: 0, method: "tools/list", params: { _meta, cursor } });
    const reply = parse((await ask(server, text, JSON.parse(text))) ?? "");
    const error = valueAt(reply, ["error"]) as Pick<RpcError, "code" | "message" | "data"> | undefined;
    if (error?.code === ErrorCode.methodNotFound) break;
    if (error) return new RpcError(error.code, `cannot check the call's headers: ${error.message}`, error.data);
    const tools = valueAt(reply, ["result", "tools"]);
    const tool = Array.isArray(tools) && tools.find((tool) => valueAt(tool, ["name"]) === valueAt(params, ["name"]));
    if (tool) return tool;
    cursor = valueAt(reply, ["result", "nextCursor"]) ?? undefined;
  }
  return undefined;
}

function mirrors(header: string | null, value: unknown): boolean {
  if (header === null || typeof value === "object") return false;
  // MCP counts `42.0` as 42.
  const given = typeof value === "number" || typeof value === "bigint" ? header.replace(/^(-?\d+)\.0+$/, "$1") : header;
  return given === headerValue(String(value)) || given === inBase64(String(value));
}

function headerMismatch(header: string): RpcError {
  return new RpcError(HEADER_MISMATCH, `the header \`${header}\` is missing, or differs from the body`);
}

function statusOf(reply = ""): number | undefined {
  return reply.includes('"error":{') ? STATUSES.get(valueAt(parse(reply), ["error", "code"])) : undefined;
}
