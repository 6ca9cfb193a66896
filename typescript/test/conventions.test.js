// The rules that are in no type, on small contracts that state them as MCP's reader does.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { event, json, listen, signal, stream } from "./support/http.js";
import { generate } from "./support/project.js";
import { scripted } from "./support/scripted.js";

const CANCELLED = "notifications/cancelled";
const cancel = { method: CANCELLED, member: "requestId", needsReply: false };
const cancelOf = (requestId) => ({ jsonrpc: "2.0", method: CANCELLED, params: { requestId } });
const marked = (header, type = "string") => ({ type, "x-mcp-header": header });
const tool = (name, properties) => ({ name, inputSchema: { type: "object", properties } });

async function peersOf(conventions, options) {
  const { load } = generate("contract.json", { "contract.json": { wiredrift: 2, conventions } }, options);
  return { ...(await load("server.js")), ...(await load("client.js")) };
}
const sessions = await peersOf({
  cancellation: { client: { ...cancel, except: ["initialize"] }, server: cancel },
  ping: "ping",
  noBatches: true,
  streamableHttp: "sessions",
});
const stateless = await peersOf(
  {
    cancellation: { client: cancel, server: { ...cancel, revokes: "listen" } },
    streamableHttp: { stateless: { names: { "tools/call": "name" } } },
  },
  { lib: ["es2022"], types: ["node"] },
);

test("`ping` is answered, unless it has a handler, and an error needs no id", async () => {
  const { client, say, sent, faults } = scripted({}, sessions.createClient);
  await say({ id: 1, method: "ping" });
  client.handleUntyped("ping", () => ({ own: true }));
  await say({ id: 2, method: "ping" }, { error: { code: -32700, message: "unreadable" } });
  assert.deepEqual(
    sent.map(({ result }) => result),
    [{}, { own: true }],
  );
  assert.deepEqual(
    faults.map(({ name, code }) => [name, code]),
    [["RpcError", -32700]],
  );
});

test("`initialize` is never cancelled, and a batch goes one by one", async () => {
  const { client, sent } = scripted({ timeoutMs: 0 }, sessions.createClient);
  await Promise.allSettled(
    client.batch(() => [client.requestUntyped("initialize"), client.requestUntyped("other")]),
  );
  assert.deepEqual(sent.slice(2), [cancelOf(2)]);
});

test("the server can end the one kind of call that the protocol names", async () => {
  const { client, say, sent } = scripted({}, stateless.createClient);
  const [listening, other] = [client.requestUntyped("listen"), client.requestUntyped("other")];
  const ended = assert.rejects(listening, { name: "RpcError", code: -32800 });
  await say(cancelOf(1), cancelOf(2), { id: 2, result: "done" });
  await ended;
  assert.deepEqual([await other, sent.length], ["done", 2]);
});

test("methods that the protocol does not have go both ways", async () => {
  const heard = [];
  const { client, say, sent } = scripted({ onUnknownNotification: (method) => heard.push(method) });
  client.onUntyped("x/told", (params) => heard.push(params));
  client.handleUntyped("x/asked", (params) => params);
  client.notifyUntyped("x/tell", [1]);
  await say(
    { method: "x/told", params: [2] },
    { method: "x/other" },
    { id: 1, method: "x/asked", params: [3] },
  );
  assert.deepEqual(heard, [[2], "x/other"]);
  assert.deepEqual(
    sent.map(({ params, result }) => params ?? result),
    [[1], [3]],
  );
});

/** A server that does the handshake, and a client that has sent it. `answer` gets the rest. */
async function inSession(t, answer, options) {
  let count = 0;
  const server = await listen(t, (request, response) => {
    const { id, method } = request.frame;
    if (method === "initialize") {
      // The stream stays open, which must hold nothing up.
      stream(response, { "mcp-session-id": `s${++count}` }).write(
        event({ id, result: { protocolVersion: "v" } }),
      );
    } else if (request.verb === "DELETE" || method === "notifications/initialized")
      response.writeHead(202).end();
    else if (!answer(request, response)) response.writeHead(request.verb === "GET" ? 405 : 202).end();
  });
  const faults = [];
  const client = sessions.createClient(sessions.http(server.url), {
    onError: (error) => faults.push(error),
    ...options,
  });
  const start = () => {
    void client.requestUntyped("initialize");
    client.notifyUntyped("notifications/initialized");
  };
  start();
  t.after(() => client.close());
  return { ...server, client, start, faults };
}

test("a session goes with every request until it ends, and `initialize` starts the next", async (t) => {
  const { client, start, seen, faults } = await inSession(t, ({ frame: { id, method } }, response) =>
    method === "expire" ? response.writeHead(404).end() : id && json(response, { id, result: 1 }),
  );
  await assert.rejects(client.requestUntyped("expire"), { status: 404, message: /call `initialize` again/ });
  start();
  await client.requestUntyped("work");
  await client.close();
  const brief = ({ verb, frame, headers }) => [
    frame.method ?? verb,
    headers["mcp-session-id"],
    headers["mcp-protocol-version"],
  ];
  assert.deepEqual(seen.filter(({ verb }) => verb !== "GET").map(brief), [
    ["initialize", undefined, undefined],
    ["notifications/initialized", "s1", "v"],
    ["expire", "s1", "v"],
    ["initialize", undefined, undefined],
    ["notifications/initialized", "s2", "v"],
    ["work", "s2", "v"],
    ["DELETE", "s2", "v"],
  ]);
  assert.deepEqual([seen[0].headers.accept, faults], ["application/json, text/event-stream", []]);
});

test("streams are resumed from their last whole event", async (t) => {
  const ponged = signal();
  let failures = 2;
  const { client, faults } = await inSession(t, ({ verb, frame, headers }, response) => {
    const from = headers["last-event-id"];
    if (frame.id === "p") return ponged.resolve(frame.result);
    if (frame.method === "work")
      return stream(response).write("id: a\nretry: 1\ndata:\n\nid: lost\ndata: {", () => response.destroy());
    if (from === "a")
      return failures-- > 0 ? response.writeHead(503).end() : stream(response).end("id: b\n\n");
    if (from === "b") return stream(response).write(event({ id: 2, result: "done" })) || true;
    if (from === "own") return stream(response).write(event({ id: "p", method: "ping" })) || true;
    return verb === "GET" && stream(response).end("id: own\nretry: 1\n\n");
  });
  assert.deepEqual([await client.requestUntyped("work"), await ponged, faults], ["done", {}, []]);
});

test("a stream that cannot bring its reply fails only its own call", async (t) => {
  const bodies = {
    short: [": nothing\n\n", /ended before the reply/],
    gone: ["id: gone\nretry: 1\n\n", /refused to open a stream.*405/],
    down: ["id: down\nretry: 1\n\n", /503/],
    line: [`id: 1\n\ndata: ${"x".repeat(600)}`, /maxFrameBytes/],
    lines: [`id: 1\n\n${"data: xxxxxxxxx\n".repeat(60)}`, /maxFrameBytes/],
    wide: [`data: "${"é".repeat(300)}"\n\n`, /maxFrameBytes/],
    noId: [event({ error: { code: 1, message: "unreadable" } }), /unreadable/],
  };
  const answer = ({ frame: { id, method }, headers }, response) => {
    if (headers["last-event-id"] === "down") return response.writeHead(503).end();
    return (
      id &&
      stream(response).end(
        bodies[method]?.[0] ?? `: ${"x".repeat(400)}\n\n`.repeat(3) + event({ id, result: 1 }),
      )
    );
  };
  const { client } = await inSession(t, answer, { maxFrameBytes: 500 });
  for (const [method, [, expected]] of Object.entries(bodies))
    await assert.rejects(client.requestUntyped(method), expected);
  assert.equal(await client.requestUntyped("work"), 1);
});

test("an abandoned call is cancelled by notification in a session, and its stream is freed", async (t) => {
  const [working, told] = [signal(), signal()];
  const { client } = await inSession(t, (request, response) => {
    if (request.frame.method === CANCELLED) told.resolve(request.frame);
    return request.frame.id && (working.resolve(request), stream(response));
  });
  const controller = new AbortController();
  const call = client.requestUntyped("work", {}, { signal: controller.signal });
  const { closed } = await working;
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  assert.deepEqual(await told, cancelOf(2));
  await closed;
});

test("events may be cut anywhere, and end their lines in any way", async () => {
  const text =
    '\uFEFFevent: other\ndata: 1\n\n: note\r\nevent:message\rdata:{"id":1,\r\ndata: "result":"é"}\r\r';
  const bytes = new TextEncoder().encode(text);
  for (let size = 1; size <= bytes.length; size++) {
    const start = (controller) => {
      for (let at = 0; at < bytes.length; at += size) controller.enqueue(bytes.slice(at, at + size));
      controller.close();
    };
    const fetch = async () =>
      new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
    const client = stateless.createClient(stateless.http("unused", { fetch }), { onError: assert.fail });
    assert.equal(await client.requestUntyped("work"), "é");
  }
});

test("closing does not wait for a body that ignores the abort", async (t) => {
  t.mock.timers.enable({ apis: ["setTimeout"] });
  const start = (controller) => controller.enqueue(new TextEncoder().encode(event({ id: 1, result: 1 })));
  const fetch = async () =>
    new Response(new ReadableStream({ start }), { headers: { "content-type": "text/event-stream" } });
  const client = stateless.createClient(stateless.http("unused", { fetch }));
  assert.equal(await client.requestUntyped("work"), 1);
  await client.close();
});

test("with no session, headers mirror the body, and closing the stream cancels", async (t) => {
  const tools = [
    tool("世界", {
      a: marked("A"),
      b: { properties: { c: marked("C", "boolean") } },
      d: marked("D"),
      "x-mcp-header": {},
    }),
    tool("twice", { a: marked("A"), b: marked("a") }),
    tool("token", { a: marked("A: b") }),
    tool("empty", { a: marked("") }),
    tool("float", { a: marked("A", "number") }),
    tool("item", { a: { items: marked("A") } }),
  ];
  const called = signal();
  const { url, seen } = await listen(t, (request, response) =>
    request.frame.method === "tools/list"
      ? json(response, { id: 1, result: { tools } })
      : called.resolve(request),
  );
  const faults = [];
  const client = stateless.createClient(stateless.http(url), { onError: (error) => faults.push(error) });
  assert.deepEqual([await client.requestUntyped("tools/list"), faults.length], [{ tools: [tools[0]] }, 5]);

  const controller = new AbortController();
  const _meta = { "io.modelcontextprotocol/protocolVersion": "v" };
  const params = { _meta, name: "世界", arguments: { a: " x", b: { c: false }, d: null } };
  const call = client.requestUntyped("tools/call", params, { signal: controller.signal });
  const { headers, closed } = await called;
  assert.deepEqual(Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith("mcp-"))), {
    "mcp-protocol-version": "v",
    "mcp-method": "tools/call",
    "mcp-name": "=?base64?5LiW55WM?=",
    "mcp-param-a": "=?base64?IHg=?=",
    "mcp-param-c": "false",
  });
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  await Promise.all([closed, setImmediate(), client.close()]);
  assert.equal(seen.length, 2);
});

/** Calls the tool `run` of a server with no sessions. Gives the status, and the error's code or the result. */
async function callTool(list, args, headers) {
  const handler = stateless.fetchHandler((server) => {
    if (list) server.handleUntyped("tools/list", list);
    server.handleUntyped("tools/call", () => "ran");
  });
  headers = { "content-type": "application/json", "mcp-method": "tools/call", "mcp-name": "run", ...headers };
  const body = `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"run","arguments":${args}}}`;
  const response = await handler(new Request("http://localhost/", { method: "POST", headers, body }));
  const { id, result, error } = await response.json();
  assert.equal(id, 7);
  return `${response.status} ${error?.code ?? result}`;
}

test("a server runs a tool only if the headers mirror its arguments", async () => {
  const run = tool("run", { a: marked("A"), b: { properties: { n: marked("N", "integer") } } });
  const list = ({ cursor }) => (cursor ? { tools: [run] } : { tools: [tool("other", {})], nextCursor: "2" });
  const [ran, refused] = ["200 ran", "400 -32020"];
  for (const [args, headers, expected] of [
    ['{"a": "x"}', { "Mcp-Param-A": "x" }, ran],
    ['{"a": " x"}', { "mcp-param-a": "=?base64?IHg=?=" }, ran],
    ['{"a": null}', {}, ran],
    ['{"b": {"n": 42}}', { "mcp-param-n": "42.0" }, ran],
    ['{"b": {"n": 9007199254740993}}', { "mcp-param-n": "9007199254740993" }, ran],
    ['{"b": {"n": 9007199254740993}}', { "mcp-param-n": "9007199254740992" }, refused],
    ['{"a": "42"}', { "mcp-param-a": "42.0" }, refused],
    ['{"a": "x"}', { "mcp-param-a": "y" }, refused],
    ['{"a": "x"}', {}, refused],
    ['{"a": ["x"]}', { "mcp-param-a": "x" }, refused],
  ]) {
    assert.equal(await callTool(list, args, headers), expected, `${args} ${JSON.stringify(headers)}`);
  }
});

test("a tool that is not listed has no headers, but a list that fails stops the call", async () => {
  assert.equal(await callTool(undefined, "{}"), "200 ran");
  assert.equal(await callTool(() => ({ tools: [], nextCursor: "same" }), "{}"), "200 ran");
  assert.equal(await callTool(() => Promise.reject(new stateless.RpcError(-32021, "no")), "{}"), "400 -32021");
});
