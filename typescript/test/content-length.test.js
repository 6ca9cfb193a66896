import assert from "node:assert/strict";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import * as appServer from "wiredrift-protocol/app-server/client";
import { generate, REPOSITORY } from "./support/project.js";

const uses = `
  import { Language, Severity, type Everything } from "./protocol/index.js";
  export const value: Everything = { severity: Severity.Warning, language: Language.Delphi };
  // @ts-expect-error
  export const wrong: Severity = 7;
`;
const { load } = generate(join(REPOSITORY, "tests/cases/lsp.json"), { "uses.ts": uses });
const [{ createClient }, { streams }] = [await load("client.js"), await load("node.js")];

const framed = (text) => `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
const log = JSON.stringify({ jsonrpc: "2.0", method: "log", params: { text: "é😀" } });

function connect(options) {
  const [input, output, heard] = [new PassThrough({ objectMode: true }), new PassThrough(), []];
  const client = createClient(streams(input, output), { onError: (error) => heard.push(error), ...options });
  client.on("log", ({ text }) => heard.push(text));
  return { client, input, output, heard };
}

test("values have their names", async () => {
  assert.deepEqual((await load("../uses.js")).value, { severity: 2, language: "pascal" });
});

test("frames arrive whatever the headers, cut at every size", async () => {
  const length = Buffer.byteLength(log);
  const frames = [
    `\ufeff${framed(log)}`,
    `content-type: application/vscode-jsonrpc; charset=utf-8\r\nCONTENT-LENGTH:${length} \r\nX: y\r\n\r\n${log}`,
    `\r\nContent-Length: ${length}\nContent-Length: 0${length}\n\n${log}\n`,
    framed(""),
    framed(log.replaceAll(",", ",\r\n\r\n")),
    "\n",
  ];
  const bytes = Buffer.from(frames.join(""));
  for (let size = 1; size <= bytes.length; size++) {
    const { client, input, heard } = connect();
    for (let start = 0; start < bytes.length; start += size) input.write(bytes.subarray(start, start + size));
    input.end();
    assert.match((await client.closed).message, /closed the stream/);
    assert.deepEqual(heard, ["é😀", "é😀", "é😀", "é😀"]);
  }
});

test("wrong headers end the connection with no wait for more", async () => {
  for (const [text, expected] of [
    [log, /probably writes one frame a line/],
    ["Starting the server\n", /not a header: "Starting the server"/],
    ["Content-Type: text/plain\r\n\r\n", /no `Content-Length`/],
    ["Content-Length: -1\r\n\r\n", /not one whole number/],
    ["Content-Length:\r\n\r\n", /not one whole number/],
    ["Content-Length: 1\r\nContent-Length: 2\r\n\r\n", /not one whole number/],
    ["x".repeat(9000), /too many headers/],
    ["Content-Length: 201\r\n\r\n", /over 200 bytes/],
    [`Content-Length: ${"9".repeat(400)}\r\n\r\n`, /over 200 bytes/],
  ]) {
    const { client, input, heard } = connect({ maxFrameBytes: 200 });
    input.write(framed(log) + text);
    assert.match((await client.closed).message, expected);
    assert.deepEqual(heard, ["é😀"]);
  }
});

test("an end inside a frame is named", async () => {
  for (const text of ["Content-Len", "Content-Length: 5\r\n\r\n", "Content-Length: 5\r\n\r\n{"]) {
    const { client, input } = connect();
    input.end(text);
    assert.match((await client.closed).message, /only part of a frame/);
  }
});

test("a client of lines names the other framing", async () => {
  const input = new PassThrough();
  const client = appServer.createClient(streams(input, new PassThrough()));
  input.write(framed(log));
  assert.match((await client.closed).message, /`Content-Length` header, but this protocol has one frame a line/);
});

test("lengths count bytes, a call is cancelled, and unknown `$/` methods are no error", async () => {
  const { client, input, output, heard } = connect();
  const controller = new AbortController();
  const call = client.request("initialize", { text: "é😀" }, { signal: controller.signal });
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  input.end(framed('{"method":"$/new"}') + framed('{"id":7,"method":"$/new"}'));
  await client.closed;

  const sent = [
    { id: 1, method: "initialize", params: { text: "é😀" } },
    { method: "$/cancelRequest", params: { id: 1 } },
    { id: 7, error: { code: -32601, message: "the client has no handler for `$/new`" } },
  ];
  const expected = sent.map((frame) => framed(JSON.stringify({ jsonrpc: "2.0", ...frame })));
  assert.equal((await output.toArray()).join(""), expected.join(""));
  assert.deepEqual(heard, []);
});
