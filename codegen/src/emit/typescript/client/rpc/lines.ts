import type { Link, Receiver, Transport } from "./transport.js";

/** The part of a Node `Readable` that the client needs. */
export interface ReadableLike {
  on(event: "data", listener: (chunk: Uint8Array | string) => void): unknown;
  on(event: "end" | "close" | "error", listener: (error?: Error) => void): unknown;
}

/** The part of a Node `Writable` that the client needs. */
export interface WritableLike {
  on(event: "error", listener: (error: Error) => void): unknown;
  write(text: string): unknown;
  end(): unknown;
}

const NEWLINE = 0x0a;
/** Frames are written together up to about this many characters, so that the server can begin on the first. */
const WRITE_SIZE = 16 * 1024;

/** Carries one frame a line over Node streams, such as both ends of a socket. Closing it ends `output`. */
export function lines(input: ReadableLike, output: WritableLike): Transport {
  return (receiver) => {
    const fail = (error?: Error): void => receiver.closed(`the stream failed: ${error?.message}`, error);
    const end = (): void => receiver.closed("the server closed the stream");
    readLines(input, receiver);
    input.on("end", end);
    input.on("close", end);
    input.on("error", fail);
    output.on("error", fail);
    return writeLines(output);
  };
}

/** Cuts `input` into frames. It decodes only whole lines, so a chunk may end inside a character. */
export function readLines(input: ReadableLike, receiver: Receiver): void {
  const decoder = new TextDecoder();
  let unfinished: Uint8Array[] = [];
  let unfinishedBytes = 0;

  const keep = (bytes: Uint8Array): void => {
    if (bytes.length > 0) unfinished.push(bytes);
    unfinishedBytes += bytes.length;
  };
  const flush = (): void => {
    const text = decoder.decode(joined(unfinished, unfinishedBytes));
    unfinished = [];
    unfinishedBytes = 0;
    for (const line of text.split("\n")) if (line.trim() !== "") receiver.frame(line);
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

/** Writes frames as lines. Those of one tick share a write, which costs far more than a frame does. */
export function writeLines(output: WritableLike): Link {
  let queued = "";
  const flush = (): void => {
    const text = queued;
    queued = "";
    if (text !== "") output.write(text);
  };
  return {
    send(text) {
      if (queued === "") void Promise.resolve().then(flush);
      queued += `${text}\n`;
      if (queued.length >= WRITE_SIZE) flush();
    },
    close() {
      flush();
      output.end();
    },
  };
}

function joined(parts: Uint8Array[], length: number): Uint8Array {
  if (parts.length === 1 && parts[0]) return parts[0];
  const whole = new Uint8Array(length);
  let offset = 0;
  for (const part of parts) {
    whole.set(part, offset);
    offset += part.length;
  }
  return whole;
}
