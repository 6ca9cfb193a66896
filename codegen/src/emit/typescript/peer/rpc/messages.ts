import { ErrorCode } from "./errors.js";
import { isRecord, type RequestId } from "./protocol.js";
import type { Reply } from "./transport.js";

/** Whether a message asks for a reply. */
export function isRequest(message: unknown): message is { id: unknown; method: unknown } {
  return isRecord(message) && message["id"] !== undefined && message["method"] !== undefined;
}

/** An error may have no id, if it is about a frame that could not be read. */
export function isReply(message: unknown): message is { id?: unknown } {
  if (!isRecord(message) || message["method"] !== undefined) return false;
  return message["id"] !== undefined || message["error"] != null;
}

/** A larger number may be rounded, and a reply to that could answer another request. */
export function isId(id: unknown): id is RequestId {
  return typeof id === "number" ? Math.abs(id) <= Number.MAX_SAFE_INTEGER : typeof id === "string" || id === null;
}

/** The error reply to request `id`. */
export function errorReply(id: RequestId | bigint, code: number, message: string, data?: unknown): object {
  return { jsonrpc: "2.0", id, error: { code, message, data } };
}

/** Makes the function that takes the reply to each message of a batch, if any, and at last sends them as one array. */
export function gatherer(count: number, maxBytes: number, reply: Reply): (message: unknown, frame?: string) => void {
  const replies: string[] = [];
  let size = 0;
  return (message, frame) => {
    if (frame !== undefined) {
      if (size + frame.length > maxBytes && isRequest(message) && isId(message.id)) {
        const why = "the reply to the batch is larger than maxFrameBytes";
        frame = JSON.stringify(errorReply(message.id, ErrorCode.internalError, why));
      }
      size += frame.length + 1;
      replies.push(frame);
    }
    if (--count === 0) reply(replies.length > 0 ? `[${replies.join(",")}]` : undefined);
  };
}
