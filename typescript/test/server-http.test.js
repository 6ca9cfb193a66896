import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { createClient, http } from "wiredrift-protocol/app-server/client";
import { fetchHandler } from "wiredrift-protocol/app-server/server";
import { signal } from "./support/http.js";
import { delta, DELTA, inTurn } from "./support/scripted.js";
import { serve } from "./support/serve.js";

const INTERRUPT = "turn/interrupt";
const CALL = JSON.stringify({ id: 1, method: INTERRUPT, params: inTurn });
const answers = (server) => server.handle(INTERRUPT, () => ({}));

function post(handler, { url = "http://localhost:8080/", body = CALL, method = "POST", headers } = {}) {
  const init = { method, headers: { "content-type": "application/json", ...headers }, duplex: "half" };
  return handler(new Request(url, method === "POST" ? { ...init, body } : init));
}

test("calls, batches and notifications go over a real socket, each POST to a server of its own", async (t) => {
  const seen = [];
  const handler = fetchHandler(async (server, request) => {
    await Promise.resolve();
    answers(server);
    server.on("initialized", () => seen.push(request.headers.get("x-user")));
    assert.equal(server.isTwoWay, false);
    assert.throws(() => server.notify(DELTA, delta("a").params), /carries only replies/);
  });
  const client = createClient(http(await serve(t, handler), { headers: { "x-user": "tester" } }));
  const calls = client.batch(() => [client.request(INTERRUPT, inTurn), client.request(INTERRUPT, {})]);
  const [good, bad] = await Promise.allSettled(calls);
  assert.deepEqual([good.value, bad.reason.code], [{}, -32602]);
  client.notify("initialized");
  await client.close();
  assert.deepEqual(seen, ["tester"]);
});

test("a handler is aborted when its client leaves", async (t) => {
  const started = signal();
  const handler = fetchHandler((server) =>
    server.handle(INTERRUPT, (_, context) => new Promise(() => started.resolve(context.signal))),
  );
  const controller = new AbortController();
  const call = createClient(http(await serve(t, handler))).request(INTERRUPT, inTurn, controller);
  const aborted = once(await started, "abort");
  controller.abort();
  await Promise.all([assert.rejects(call), aborted]);
});

test("a body may come in pieces that split a character", async () => {
  const bytes = new TextEncoder().encode(JSON.stringify({ id: "é😀", method: INTERRUPT, params: inTurn }));
  const body = new ReadableStream({
    start(controller) {
      for (const byte of bytes) controller.enqueue(Uint8Array.of(byte));
      controller.close();
    },
  });
  const response = await post(fetchHandler(answers), { body });
  assert.deepEqual(await response.json(), { jsonrpc: "2.0", id: "é😀", result: {} });
});

test("each refusal has its status", async () => {
  const faults = [];
  const handler = fetchHandler(answers, { maxBodyBytes: 200 });
  const endless = new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(64)) });
  for (const [status, request] of [
    [200, { body: `\uFEFF${CALL}` }],
    [200, { body: "{" }],
    [204, { body: '{"method":"initialized"}' }],
    [400, { body: new Uint8Array([0x22, 0xff, 0x22]) }],
    [405, { method: "GET" }],
    [413, { body: endless }],
    [415, { headers: { "content-type": "text/plain" } }],
    [415, { headers: { "content-encoding": "gzip" } }],
  ]) {
    assert.equal((await post(handler, request)).status, status, JSON.stringify(request));
  }
  const failed = await post(fetchHandler(() => assert.fail("a secret"), { onError: (error) => faults.push(error) }));
  assert.equal(failed.status, 500);
  assert.doesNotMatch(await failed.text(), /secret/);
  assert.equal(faults.length, 1);
});

test("a body is refused by the lower of its two limits", async () => {
  for (const [options, named] of [
    [{ maxFrameBytes: 20 }, /20 bytes \(maxFrameBytes\)/],
    [{ maxFrameBytes: 30, maxBodyBytes: 20 }, /20 bytes \(maxBodyBytes\)/],
  ]) {
    const response = await post(fetchHandler(answers, options));
    assert.equal(response.status, 413);
    assert.match(await response.text(), named);
  }
});

test("a page may call only if its origin is listed, or is the server's own on loopback", async () => {
  const handler = fetchHandler(answers, { origins: ["https://app.example/"] });
  const from = (origin, request) => post(handler, { ...request, headers: { origin, ...request?.headers } });
  assert.equal((await from("http://localhost:8080")).status, 200);
  for (const origin of ["http://localhost:9", "https://other.example", "null"]) {
    assert.equal((await from(origin)).status, 403, origin);
  }
  assert.equal((await from("http://rebound.example", { url: "http://rebound.example/" })).status, 403);

  const asked = { "access-control-request-headers": "content-type" };
  const preflight = await from("https://app.example", { method: "OPTIONS", headers: asked });
  assert.equal(preflight.headers.get("access-control-allow-headers"), "content-type");
  const { status, headers } = await from("https://app.example");
  assert.deepEqual([status, headers.get("access-control-allow-origin")], [200, "https://app.example"]);
});
