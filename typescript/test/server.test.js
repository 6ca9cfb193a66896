import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { test } from "node:test";
import { setImmediate, setTimeout } from "node:timers/promises";
import { createClient, webSocket } from "wiredrift-protocol/app-server/client";
import { streams } from "wiredrift-protocol/app-server/node";
import { createServer } from "wiredrift-protocol/app-server/server";
import { WebSocket, WebSocketServer } from "ws";
import { BANK } from "./support/bank.js";
import { pair } from "./support/pair.js";
import { generate, PACKAGE, scratch } from "./support/project.js";
import { approval, APPROVAL, delta, DELTA, inTurn, scripted } from "./support/scripted.js";

const INTERRUPT = "turn/interrupt";
const modulesOf = async ({ load }) => ({ ...(await load("client.js")), ...(await load("server.js")) });
const bank = await modulesOf(generate(BANK));
const account = { account: "savings" };

test("a handler notifies and asks the client before it answers", async (t) => {
  const { client, server, faults } = pair(t);
  const heard = [];
  client.on(DELTA, (params) => heard.push(params.delta));
  client.handle(APPROVAL, () => ({ decision: "decline" }));
  server.handle(INTERRUPT, async ({ turnId }) => {
    server.notify(DELTA, delta(turnId).params);
    const { decision } = await server.request(APPROVAL, approval(1).params);
    server.notify(DELTA, delta(decision).params);
    return {};
  });
  assert.deepEqual(await client.request(INTERRUPT, inTurn), {});
  assert.deepEqual([heard, faults], [["turn", "decline"], []]);

  await client.close();
  assert.equal((await server.closed).message, "the client closed the connection");
});

test("wrong params get -32602 with the path, and reach no handler", async (t) => {
  const { client, server, faults } = pair(t);
  server.handle("turn/start", () => assert.fail("the handler ran"));
  for (const [input, path] of [
    [[{ type: "text", text: 1 }], "/input/0/text"],
    [[{ type: 5 }], "/input/0/type"],
  ]) {
    await assert.rejects(client.request("turn/start", { threadId: "t", input }), { code: -32602, data: { path } });
  }
  await assert.rejects(client.requestUntyped("nothing"), { code: -32601, message: /the server has no handler/ });
  assert.deepEqual(faults, []);
});

test("an unknown value in a reply fails a server's call, unless it is lenient", async (t) => {
  const ask = (options) => {
    const { client, server } = pair(t, { server: options });
    client.handle(APPROVAL, () => ({ decision: "maybe" }));
    return server.request(APPROVAL, approval(1).params);
  };
  await assert.rejects(ask({}), { name: "InvalidPayloadError", path: "/decision" });
  assert.deepEqual(await ask({ lenient: true }), { decision: "maybe" });
});

test("absent params count as {} where the Rust table takes them so", async (t) => {
  const { client, server } = pair(t);
  const seen = [];
  server.handle("thread/start", (params) => void seen.push(params));
  await client.request("thread/start").catch(() => {});
  assert.deepEqual(seen, [{}]);
});

test("a broken frame is answered, and a broken reply is not", async () => {
  const { client: server, say, sent, faults } = scripted({}, createServer);
  server.handle(INTERRUPT, () => {
    throw new Error("a secret");
  });
  await say("{", "[]", 7, [1, { method: "initialized" }], { id: 9 }, { id: 1, method: INTERRUPT, params: inTurn });
  const summary = (reply) => (Array.isArray(reply) ? reply.map(summary) : `${reply.id} ${reply.error.code}`);
  assert.deepEqual(sent.map(summary), ["null -32700", "null -32600", "null -32600", ["null -32600"], "1 -32603"]);
  assert.doesNotMatch(JSON.stringify(sent), /secret/);
  assert.deepEqual(
    faults.map(({ message }) => message),
    ["the client replied to request 9, which the server never sent", "a secret"],
  );
});

test("a batch and its reply are bounded", async () => {
  const { client: server, say, sent } = scripted({ maxOpenRequests: 3, maxFrameBytes: 1000 }, createServer);
  server.handleUntyped("large", () => "x".repeat(600));
  const calls = (count) => Array.from({ length: count }, (_, id) => ({ id, method: "large" }));
  await say(calls(4), calls(2));
  assert.deepEqual([sent[0].error.code, sent[1][0].result.length, sent[1][1].error.code], [-32600, 600, -32603]);
});

test("on standard streams, requests that were piped in are answered before the process exits", () => {
  const program = `
    import { stdio } from "wiredrift-protocol/app-server/node";
    import { createServer } from "wiredrift-protocol/app-server/server";
    createServer(stdio()).handle("${INTERRUPT}", ({ turnId }) =>
      new Promise((resolve) => turnId === "slow" && setTimeout(resolve, 50, {})));`;
  const call = (id, turnId) => JSON.stringify({ id, method: INTERRUPT, params: { threadId: "t", turnId } });
  const input = `${call(1, "slow")}\r\n\n${call(2, "never")}`;
  const { status, stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", program], {
    cwd: PACKAGE,
    input,
    encoding: "utf8",
    timeout: 60_000,
  });
  assert.deepEqual([status, stdout], [0, '{"jsonrpc":"2.0","id":1,"result":{}}\n']);
});

test("each WebSocket has its own server, whose handlers are aborted when the client leaves", async (t) => {
  const sockets = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  t.after(() => sockets.close());
  await once(sockets, "listening");
  let aborted;
  sockets.on("connection", (socket) => {
    const server = createServer(webSocket(socket));
    server.handle(INTERRUPT, (_, { signal }) => {
      server.notify(DELTA, delta("at work").params);
      return (aborted = once(signal, "abort"));
    });
  });
  const client = createClient(webSocket(`ws://127.0.0.1:${sockets.address().port}`, { WebSocket }));
  const call = assert.rejects(client.request(INTERRUPT, inTurn), { name: "ClosedError" });
  await client.waitFor(DELTA);
  await Promise.all([client.close(), call, aborted]);
});

test("a client that never reads is cut off", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const server = createServer(streams(input, output), { maxFrameBytes: 1000, maxBacklogBytes: 10_000 });
  server.handle(INTERRUPT, () => ({}));
  for (let id = 0; id < 5000 && server.state !== "closed"; id++) {
    input.write(`${JSON.stringify({ id, method: INTERRUPT, params: inTurn })}\n`);
    await setImmediate();
  }
  assert.match((await server.closed).message, /too far behind in reading/);
});

test("an endless subscription keeps its reader's pace, and ends with the loop", async (t) => {
  const { client, server, faults } = pair(t, {}, bank);
  let made = 0;
  const ended = new Promise((resolve) =>
    server.handleSubscription("watchBalance", function* (_, { signal }) {
      try {
        for (;;) yield made++;
      } finally {
        resolve(signal.aborted);
      }
    }),
  );
  let next = 0;
  for await (const item of await client.subscribe("watchBalance", account)) {
    assert.equal(item, next++);
    await setTimeout(1);
    if (next === 500) break;
  }
  assert.equal(await ended, true);
  assert.ok(made < 40_000, `${made} items were made`);
  assert.deepEqual(faults, []);
});

test("a subscription is refused by a declared error, and fails with no secret", async (t) => {
  const { client, server, faults } = pair(t, {}, bank);
  server.handleSubscription("watchBalance", () => {
    throw bank.declaredError("watchBalance", "NoAccount");
  });
  server.handleSubscription("watchPayments", async function* () {
    yield { ...account, amount: 1 };
    throw new Error("a secret");
  });
  await assert.rejects(client.subscribe("watchBalance", account), { kind: "NoAccount", code: 404 });
  const items = (await client.subscribe("watchPayments"))[Symbol.asyncIterator]();
  assert.equal((await items.next()).value.amount, 1);
  await assert.rejects(items.next(), { name: "SubscriptionError", data: "the server's handler failed" });
  assert.deepEqual(faults, [new Error("a secret")]);
  assert.equal(await client.request("unwatchBalance", [99]), false);
});

test("params that may come in either form reach the handler by name", async (t) => {
  const param = (name, required) => ({ name, required, schema: { type: "integer" } });
  const method = { name: "add", params: [param("a", true), param("b", false)], result: param("sum") };
  const source = { openrpc: "1.3.2", info: { title: "Sums", version: "1" }, methods: [method] };
  const serves = `
    import type { Server } from "./protocol/server.js";
    export const serve = (server: Server) => server.handle("add", ({ a, b = 10 }) => a + b);
    // @ts-expect-error the result is a number
    (server: Server) => server.handle("add", () => "sum");`;
  const project = generate(join(scratch({ "sums.json": source }), "sums.json"), { "serves.ts": serves });
  const { client, server } = pair(t, {}, await modulesOf(project));
  (await project.load("../serves.js")).serve(server);
  const sums = [[1, 2], [1], { a: 1, b: 5 }].map((params) => client.request("add", params));
  assert.deepEqual(await Promise.all(sums), [3, 11, 6]);
});

test("a bigint keeps its digits in params, and in the items of a subscription", async (t) => {
  const source = JSON.parse(readFileSync(BANK, "utf8"));
  source.definitions.Payment.properties.amount["x-bigint"] = true;
  const { client, server } = pair(t, {}, await modulesOf(generate(join(scratch({ "bank.json": source }), "bank.json"))));
  const payment = { ...account, amount: 9007199254740993n };
  server.handle("pay", (given) => void server.handleSubscription("watchPayments", () => [given]));
  await client.request("pay", payment);
  const items = (await client.subscribe("watchPayments"))[Symbol.asyncIterator]();
  assert.deepEqual((await items.next()).value, payment);
});
