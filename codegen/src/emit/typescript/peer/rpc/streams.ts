import { readContentLength, withContentLength } from "./content-length.js";
import { readLines, type ReadableLike } from "./lines.js";
import { nodeProcess } from "./node-process.js";
import { singleUse, type Link, type Receiver, type Transport } from "./transport.js";

/** The part of a Node `Writable` that a transport needs. */
export interface WritableLike {
  on(event: "error", listener: (error: Error) => void): unknown;
  write(text: string): unknown;
  end(): unknown;
  readonly writableLength?: number;
}

/** Frames are written together up to about this many characters, so that the peer can begin on the first. */
const WRITE_SIZE = 16 * 1024;

/** Carries frames over Node streams, such as both ends of a socket. Closing it ends `output`. */
export function streams(input: ReadableLike, output: WritableLike): Transport {
  return singleUse("a pair of streams", (receiver) => {
    const reason = `the ${receiver.peer ?? "server"} closed the stream`;
    const fail = (error?: Error): void => receiver.closed(`the stream failed: ${error?.message}`, error);
    const link = framed(input, output, receiver);
    let hasEnded = false;
    input.on("end", () => {
      hasEnded = true;
      if (receiver.finished) receiver.finished(reason);
      else receiver.closed(reason);
    });
    input.on("close", () => hasEnded || receiver.closed(reason));
    input.on("error", fail);
    output.on("error", fail);
    return link;
  });
}

/** Carries frames over this process's standard input and output. Nothing else may write to that, `console.log` included. */
export function stdio(): Transport {
  const { stdin, stdout } = nodeProcess();
  // Node's standard output cannot be ended. The process exits once it stops reading.
  const output: WritableLike = {
    on: (event, listener) => stdout.on(event, listener),
    write: (text) => stdout.write(text),
    end: () => stdin.destroy(),
    get writableLength() {
      return stdout.writableLength ?? 0;
    },
  };
  return streams(stdin, output);
}

/** Reads and writes frames in the protocol's framing. */
export function framed(input: ReadableLike, output: WritableLike, receiver: Receiver): Link {
  const hasHeaders = receiver.framing === "content-length";
  (hasHeaders ? readContentLength : readLines)(input, receiver);
  return {
    ...writer(output, hasHeaders ? withContentLength : (text) => `${text}\n`),
    pause: (isPaused) => void (isPaused ? input.pause?.() : input.resume?.()),
  };
}

/** A tick's first frame goes at once. The others share a write, which costs far more than a frame does. */
function writer(output: WritableLike, frame: (text: string) => string): Link {
  let queued = "";
  let isInTick = false;
  const flush = (): void => {
    const text = queued;
    queued = "";
    if (text !== "") output.write(text);
  };
  const endTick = (): void => {
    isInTick = false;
    flush();
  };
  return {
    send(text) {
      queued += frame(text);
      if (!isInTick || queued.length >= WRITE_SIZE) flush();
      if (!isInTick) void Promise.resolve().then(endTick);
      isInTick = true;
    },
    unsent: () => output.writableLength ?? 0,
    close() {
      flush();
      output.end();
    },
  };
}
