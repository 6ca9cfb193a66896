import type { Receiver } from "./transport.js";

/** The part of a Node `Readable` that a transport needs. */
export interface ReadableLike {
  on(event: "data", listener: (chunk: Uint8Array | string) => void): unknown;
  on(event: "end" | "close" | "error", listener: (error?: Error) => void): unknown;
  pause?(): unknown;
  resume?(): unknown;
}

const NEWLINE = 0x0a;
const HEADER = /^content-(length|type):/i;

/** Cuts `input` into frames. It decodes only whole lines, so a chunk may end inside a character. */
export function readLines(input: ReadableLike, receiver: Receiver): void {
  const decoder = new TextDecoder();
  let unfinished: Uint8Array[] = [];
  let unfinishedBytes = 0;
  let hasFrames = false;

  const deliver = (line: string): void => {
    if (!hasFrames && HEADER.test(line)) {
      const { peer = "server" } = receiver;
      return receiver.closed(`the ${peer} sent a \`Content-Length\` header, but this protocol has one frame a line`);
    }
    hasFrames ||= line.startsWith("{");
    receiver.frame(line);
  };
  const keep = (bytes: Uint8Array): void => {
    if (bytes.length > 0) unfinished.push(bytes);
    unfinishedBytes += bytes.length;
  };
  const flush = (): void => {
    const text = decoder.decode(joined(unfinished, unfinishedBytes));
    unfinished = [];
    unfinishedBytes = 0;
    for (const line of text.split("\n")) if (line.trim() !== "") deliver(line);
  };
  const isOversized = (): boolean => unfinishedBytes > receiver.maxFrameBytes;

  input.on("data", (chunk) => {
    if (isOversized()) return;
    const bytes = typeof chunk === "string" ? new TextEncoder().encode(chunk) : chunk;
    const end = bytes.lastIndexOf(NEWLINE);
    if (end >= 0) {
      keep(bytes.subarray(0, end));
      flush();
    }
    keep(bytes.subarray(end + 1));
    if (isOversized()) {
      unfinished = [];
      receiver.oversized();
    }
  });
  input.on("end", () => {
    if (!isOversized()) flush();
  });
}

/** The parts as one array of this length. */
export function joined(parts: Uint8Array[], length: number): Uint8Array {
  if (parts.length === 1 && parts[0]) return parts[0];
  const whole = new Uint8Array(length);
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
