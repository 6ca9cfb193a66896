import { readContentLength, withContentLength } from "./content-length.js";
import { readLines, type ReadableLike } from "./lines.js";
import type { Link, Receiver, Transport } from "./transport.js";

/** The part of a Node `Writable` that the client needs. */
export interface WritableLike {
  on(event: "error", listener: (error: Error) => void): unknown;
  write(text: string): unknown;
  end(): unknown;
}

/** Frames are written together up to about this many characters, so that the server can begin on the first. */
const WRITE_SIZE = 16 * 1024;

/** Carries frames over Node streams, such as both ends of a socket. Closing it ends `output`. */
export function streams(input: ReadableLike, output: WritableLike): Transport {
  return (receiver) => {
    const fail = (error?: Error): void => receiver.closed(`the stream failed: ${error?.message}`, error);
    const end = (): void => receiver.closed("the server closed the stream");
    const link = framed(input, output, receiver);
    input.on("end", end);
    input.on("close", end);
    input.on("error", fail);
    output.on("error", fail);
    return link;
  };
}

/** Reads and writes frames in the protocol's framing. */
export function framed(input: ReadableLike, output: WritableLike, receiver: Receiver): Link {
  if (receiver.framing === "content-length") {
    readContentLength(input, receiver);
    return writer(output, withContentLength);
  }
  readLines(input, receiver);
  return writer(output, (text) => `${text}\n`);
}

/** The frames of one tick share a write, which costs far more than a frame does. */
function writer(output: WritableLike, frame: (text: string) => string): Link {
  let queued = "";
  const flush = (): void => {
    const text = queued;
    queued = "";
    if (text !== "") output.write(text);
  };
  return {
    send(text) {
      if (queued === "") void Promise.resolve().then(flush);
      queued += frame(text);
      if (queued.length >= WRITE_SIZE) flush();
    },
    close() {
      flush();
      output.end();
    },
  };
}
