import { joined, type ReadableLike } from "./lines.js";
import type { Receiver } from "./transport.js";

const NEWLINE = 0x0a;
/** The limit on the size of one frame's headers. */
const MOST_HEADER_BYTES = 8192;
const HEADER = /^([\w!#$%&'*+.^`|~-]+):(.*)$/;

/** A frame after its header. The length counts bytes of UTF-8. */
export function withContentLength(text: string): string {
  return `Content-Length: ${new TextEncoder().encode(text).length}\r\n\r\n${text}`;
}

/** Cuts `input` into frames by their `Content-Length` headers. After a wrong header, no frame can be found again. */
export function readContentLength(input: ReadableLike, receiver: Receiver): void {
  const decoder = new TextDecoder();
  let parts: Uint8Array[] = [];
  let partBytes = 0;
  let headerBytes = 0;
  let hasHeaders = false;
  let length: number | undefined;
  let isInContent = false;
  let hasFailed = false;

  const text = (): string => decoder.decode(joined(parts, partBytes));
  const take = (): string => {
    const whole = text();
    parts = [];
    partBytes = 0;
    return whole;
  };
  const fail = (what: string, found?: string): void => {
    hasFailed = true;
    const quoted = found === undefined ? "" : `: ${JSON.stringify(found.slice(0, 60))}`;
    receiver.closed(`the ${receiver.peer ?? "server"} sent ${what}${quoted}`);
  };
  const endHeaders = (): void => {
    if (length === undefined) return fail("headers with no `Content-Length`");
    isInContent = true;
    hasFailed = length > receiver.maxFrameBytes;
    if (hasFailed) receiver.oversized();
  };
  const readHeader = (line: string): void => {
    if (line === "") return hasHeaders ? endHeaders() : undefined;
    const [, name, value = ""] = HEADER.exec(line) ?? [];
    if (name === undefined) return fail("text that is not a header", line);
    hasHeaders = true;
    if (name.toLowerCase() !== "content-length") return;
    if (!/^\s*\d+$/.test(value) || (length ?? Number(value)) !== Number(value)) {
      return fail("a `Content-Length` that is not one whole number", line);
    }
    length = Number(value);
  };
  const readHeaderPart = (part: Uint8Array): void => {
    headerBytes += part.length;
    const line = text().trim();
    if (!hasHeaders && /^[{[]/.test(line)) {
      fail("JSON with no `Content-Length` header, so it probably writes one frame a line", line);
    } else if (headerBytes > MOST_HEADER_BYTES) fail("too many headers", line);
    else if (part.at(-1) === NEWLINE) readHeader(take().trim());
  };
  const endFrame = (): void => {
    headerBytes = 0;
    hasHeaders = isInContent = false;
    length = undefined;
    const frame = take();
    if (frame !== "") receiver.frame(frame);
  };
  /** Reads one line of the headers or one frame's content, as far as `bytes` has it, and gives what is left. */
  const read = (bytes: Uint8Array): Uint8Array => {
    const end = isInContent ? (length ?? 0) - partBytes : bytes.indexOf(NEWLINE) + 1 || bytes.length;
    const part = bytes.subarray(0, end);
    parts.push(part);
    partBytes += part.length;
    if (!isInContent) readHeaderPart(part);
    if (isInContent && partBytes === length) endFrame();
    return bytes.subarray(hasFailed ? bytes.length : end);
  };

  input.on("data", (chunk) => {
    if (hasFailed) return;
    let bytes = typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk;
    while (bytes.length > 0) bytes = read(bytes);
  });
  input.on("end", () => {
    if (!hasFailed && (hasHeaders || text().trim() !== "")) fail("only part of a frame before its output ended");
  });
}
