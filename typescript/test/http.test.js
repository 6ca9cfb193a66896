// Plain JSON-RPC over POST.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createClient, http } from "wiredrift-protocol/app-server/client";
import { launchBrowser } from "./support/browser.js";
import { json, listen, signal } from "./support/http.js";
import { PACKAGE } from "./support/project.js";

const reply = ({ id, params }) => ({ jsonrpc: "2.0", id, result: params });
const echo = ({ frame }, response) => json(response, reply(frame));

test("each request has the headers, which may be computed for it", async (t) => {
  const { url, seen } = await listen(t, echo);
  let count = 0;
  const headers = async () =>
    ++count === 2 ? Promise.reject(new Error("no token")) : { Authorization: `${count}` };
  const client = createClient(http(url, { headers }));
  assert.deepEqual(await client.requestUntyped("echo", ["é"]), ["é"]);
  await assert.rejects(client.requestUntyped("echo", []), /no token/);
  await client.requestUntyped("echo", []);
  await createClient(http(new URL(url), { headers: { authorization: "fixed" } })).requestUntyped("echo", []);
  assert.deepEqual(
    seen.map((request) => request.headers.authorization),
    ["1", "3", "fixed"],
  );
  assert.equal(seen[0].headers["content-type"], "application/json");
});

test("a request that fails takes only its own call with it", async (t) => {
  const error = { code: -32600, message: "no" };
  const cases = {
    busy: [
      (r) => r.writeHead(503, { "retry-after": "7" }).end("later"),
      { name: "HttpError", status: 503, body: "later" },
    ],
    page: [(r) => r.end("<html>"), { name: "HttpError", status: 200, message: /no reply/ }],
    empty: [(r) => r.writeHead(204).end(), { name: "HttpError", status: 204 }],
    stranger: [(r) => json(r, { id: "other", result: 1 }), { name: "HttpError", status: 200 }],
    refused: [(r) => json(r, { id: null, error }, 401), { name: "HttpError", status: 401, message: /: no / }],
    noId: [(r) => json(r, { error }), { name: "RpcError", code: -32600 }],
    withStatus: [(r, id) => json(r, { id, error }, 500), { name: "RpcError", code: -32600, status: 500 }],
    endless: [(r) => r.write("x".repeat(2000)), { name: "HttpError", status: 200, message: /maxFrameBytes/ }],
    cut: [(r) => r.write("{", () => r.destroy()), { name: "HttpError", status: 200, message: /broke off/ }],
    reset: [(r) => r.destroy(), { name: "HttpError", status: undefined }],
  };
  const done = signal();
  const { url } = await listen(t, (request, response) => {
    const { id, method } = request.frame;
    if (method === "slow") done.then(() => echo(request, response));
    else cases[method][0](response, id);
  });
  const client = createClient(http(url), { maxFrameBytes: 1000, onError: assert.fail });
  const slow = client.requestUntyped("slow", [1]);
  for (const [method, [, expected]] of Object.entries(cases))
    await assert.rejects(client.requestUntyped(method), expected);
  assert.equal(await client.requestUntyped("busy").catch(({ headers }) => headers.get("retry-after")), "7");
  done.resolve();
  assert.deepEqual(await slow, [1]);
});

test("an error names no part of the address", async (t) => {
  const { url, stop } = await listen(t, echo);
  stop();
  const call = createClient(http(`${url}?token=secret`)).requestUntyped("echo");
  await assert.rejects(call, { name: "HttpError", message: "the HTTP request failed: ECONNREFUSED" });
});

test("a batch is one POST, and each of its calls has its own outcome", async (t) => {
  const { url, seen } = await listen(t, ({ frame: [first, second] }, response) =>
    json(response, [{ id: second.id, error: { code: 1, message: "no" } }, reply(first)]),
  );
  const client = createClient(http(url), { maxFrameBytes: 400 });
  const calls = client.batch(() => [1, 2, 3].map((n) => client.requestUntyped("echo", [n])));
  const outcomes = await Promise.allSettled(calls);
  assert.deepEqual(
    outcomes.map(({ value, reason }) => value ?? reason.name),
    [[1], "RpcError", "HttpError"],
  );
  client.batch(() => {});
  const large = client.batch(() => [1, 2].map(() => client.requestUntyped("echo", ["x".repeat(200)])));
  await Promise.all(large.map((call) => assert.rejects(call, /the batch is larger/)));
  assert.equal(seen.length, 1);
});

test("a redirect is followed only within the origin, so no header goes elsewhere", async (t) => {
  const other = await listen(t, echo);
  const { url, seen } = await listen(t, (request, response) => {
    if (request.path === "/moved") return echo(request, response);
    const [status, location] = request.frame.params;
    response.writeHead(status, { location }).end();
  });
  const client = createClient(http(url, { headers: { "x-api-key": "secret" } }));
  const refused = [
    ...[301, 302, 303, 307, 308].map((status) => [status, other.url]),
    [302, "/moved"],
    [307, "/"],
  ];
  for (const params of refused) {
    await assert.rejects(client.requestUntyped("go", params), { name: "HttpError", status: params[0] });
  }
  assert.deepEqual(other.seen, []);
  assert.deepEqual(await client.requestUntyped("go", [307, "/moved"]), [307, "/moved"]);
  assert.equal(seen.at(-1).headers["x-api-key"], "secret");
});

test("giving up ends a call's request, and closing lets a notification arrive", async (t) => {
  const arrived = signal();
  const { url, seen } = await listen(t, ({ frame }, response) =>
    frame.id ? arrived.resolve() : response.writeHead(frame.method === "good" ? 204 : 500).end(),
  );
  const faults = [];
  const client = createClient(http(url), { onError: (error) => faults.push(error.status) });
  const controller = new AbortController();
  const call = client.requestUntyped("wait", [], { signal: controller.signal });
  await arrived;
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  await seen[0].closed;

  client.notifyUntyped("good");
  client.notifyUntyped("bad");
  await client.close();
  assert.deepEqual([seen.length, faults], [3, [500]]);
});

test("in a browser, a call works and a redirect takes no header to another origin", async (t) => {
  const other = await listen(t, echo);
  const { url } = await listen(t, (request, response) => {
    if (request.path === "/rpc") return echo(request, response);
    if (request.path === "/moved") return response.writeHead(307, { location: other.url }).end();
    if (!request.path.endsWith(".js")) return response.writeHead(200, { "content-type": "text/html" }).end();
    const script = readFileSync(join(PACKAGE, "dist", request.path));
    response.writeHead(200, { "content-type": "text/javascript" }).end(script);
  });
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  const outcomes = await page.evaluate(async () => {
    const module = await import("/app-server/client.js");
    const call = (path) =>
      module.createClient(module.http(path, { headers: { "x-token": "secret" } })).requestUntyped("echo", ["é"]);
    return [await call("/rpc"), await call("/moved").catch((error) => error.name)];
  });
  assert.deepEqual(outcomes, [["é"], "HttpError"]);
  assert.deepEqual(other.seen, []);
});
