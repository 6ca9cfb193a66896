import { ErrorCode } from "./errors.js";
import { parse } from "./http.js";
import { errorReply, isId, isRequest } from "./messages.js";
import { headerValue, inBase64, mirroredValues, type Names } from "./mirrored-headers.js";
import { isRecord, valueAt } from "./protocol.js";
import { accepted, Outlet } from "./serve-events.js";
import { jsonResponse, refusal, whenAborted, type Connect, type HttpService } from "./serve.js";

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
      const header = mismatchedHeader(request, message, names);
      if (header !== undefined) {
        const id = isId(message["id"]) ? message["id"] : null;
        const reply = errorReply(id, HEADER_MISMATCH, `the header \`${header}\` is missing, or differs from the body`);
        return jsonResponse(JSON.stringify(reply), 400);
      }

      const leave = (): void => receiver.closed("the client left");
      const outlet = new Outlet(leave);
      const receiver = await connect(request, { send: (text) => outlet.send(text), unsent: () => outlet.unsent, close() {} });
      whenAborted(request, leave);
      const replied = new Promise<string | undefined>((resolve) => receiver.frame(text, message, resolve)).then((reply) => {
        outlet.end(reply, statusOf(reply));
        receiver.closed("the request was answered");
        return reply;
      });
      return isRequest(message) || (await replied) !== undefined ? outlet.response : accepted();
    },
  });
}

/** A proxy may act on the headers, so they must say what the body says. A notification need not have them. */
function mismatchedHeader(request: Request, message: unknown, names: Names): string | undefined {
  for (const [header, value] of mirroredValues(message, names)) {
    const given = request.headers.get(header);
    if (typeof value !== "string" || (given === null && !isRequest(message))) continue;
    if (given !== headerValue(value) && given !== inBase64(value)) return header;
  }
  return undefined;
}

function statusOf(reply = ""): number | undefined {
  return reply.includes('"error":{') ? STATUSES.get(valueAt(parse(reply), ["error", "code"])) : undefined;
}
