import assert from "node:assert/strict";
import { EventEmitter } from "node:events";
import { test } from "node:test";
import { generate } from "./support/project.js";
import { randomFrom } from "./support/random.js";

const methods = [{ name: "a", sender: "client", kind: "request" }];
const { load } = generate("source.json", {
  "source.json": { wiredrift: 2, methods, conventions: { streamableHttp: "sessions" } },
});
const { readContentLength, withContentLength } = await load("rpc/content-length.js");
const { StreamableLink } = await load("rpc/http-events.js");
const { readLines } = await load("rpc/lines.js");

const SEEDS = 500;
const SIGNS = ["\n", "\r", "\r\n", "\r\n\r\n", " ", ":", "{}", "[", "1", "2", "-", "é", "😀", "\0"];
const HEADERS = ["Content-Length: ", "content-length:2\r\n\r\n", "a: b\r\n"];
const FIELDS = ["data: ", "data:1\n", "event: ", "id: ", "retry: "];
const PIECES = [...SIGNS, ...HEADERS, ...FIELDS].map((piece) => Buffer.from(piece));

function cut(bytes, random) {
  const chunks = [];
  for (let start = 0; start < bytes.length; ) chunks.push(bytes.subarray(start, (start += 1 + random(7))));
  return chunks;
}

/** Makes a function that gives the frames which `read` finds in some chunks, and whether it then gave up. */
const ofStream = (read) => (chunks) => {
  const [input, found] = [new EventEmitter(), []];
  const note = (event) => found.includes("closed") || found.push(event);
  read(input, { maxFrameBytes: 1000, frame: note, closed: () => note("closed"), oversized: () => note("closed") });
  for (const chunk of chunks) input.emit("data", chunk);
  input.emit("end");
  return found;
};

async function ofEvents(chunks) {
  const found = [];
  const receiver = { maxFrameBytes: 1000, failed: () => found.push("failed") };
  const link = { receiver, deliver: (text) => found.push(text) };
  const response = new Response(ReadableStream.from(chunks));
  await StreamableLink.prototype.readEvents.call(link, response, {}, new AbortController().signal);
  return found;
}

for (const [framing, framesOf, wrap] of [
  ["lines", ofStream(readLines), (frame) => `${frame}\n`],
  ["headers", ofStream(readContentLength), withContentLength],
  ["events", ofEvents, (frame) => `data: ${frame}\r\n\r\n`],
]) {
  test(`${framing}: frames are found before any bytes, and where chunks end changes nothing`, async () => {
    for (let seed = 1; seed <= SEEDS; seed++) {
      const random = randomFrom(seed);
      const frames = Array.from({ length: random(3) }, () => JSON.stringify({ text: "é😀".repeat(random(5)) }));
      const piece = () => PIECES[random(PIECES.length + 3)] ?? Buffer.of(random(256));
      const noise = Array.from({ length: random(20) }, piece);
      const bytes = Buffer.concat([Buffer.from(frames.map(wrap).join("")), ...noise]);
      const found = await framesOf(cut(bytes, random));
      assert.deepEqual(found.slice(0, frames.length), frames, `seed ${seed}`);
      assert.deepEqual(found, await framesOf([bytes]), `seed ${seed}`);
    }
  });
}
