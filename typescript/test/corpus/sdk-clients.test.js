// Servers written on the generated code, against the clients of the official SDKs.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { test } from "node:test";
import { acp, mcp, mcp1 } from "../../../tests/peers/sdk-clients.mjs";
import { signal } from "../support/http.js";
import { corpus, generate } from "../support/project.js";
import { serve } from "../support/serve.js";

const me = { name: "test", version: "1" };
const elicited = { action: "accept", content: { who: "tester" } };
const greeting = [{ type: "text", text: "hello, tester" }];

function project(source, program) {
  const files = { "main.ts": readFileSync(join(import.meta.dirname, "servers", program), "utf8") };
  return generate(corpus(source, "schema.json"), files);
}

function post(url, frame, headers) {
  headers = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  return fetch(url, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...frame }) });
}

test("an ACP agent asks for permission, reads a file, streams its answer and is cancelled", async (t) => {
  const { folder } = project("acp/1.21.0", "agent.ts");
  const agent = spawn(process.execPath, ["main.js"], { cwd: folder, stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => agent.kill());
  const said = new EventEmitter();
  await acp
    .client(me)
    .onRequest("session/request_permission", ({ params }) => ({
      outcome: { outcome: "selected", optionId: params.options[0].optionId },
    }))
    .onRequest("fs/read_text_file", ({ params }) => ({ content: `the text of ${params.path}` }))
    .onNotification("session/update", ({ params }) => void said.emit("text", params.update.content.text))
    .connectWith(acp.ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout)), async (client) => {
      await client.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} });
      const { sessionId } = await client.request("session/new", { cwd: "/work", mcpServers: [] });
      const prompt = (...prompt) => client.request("session/prompt", { sessionId, prompt });

      const turn = await Promise.all([once(said, "text"), prompt({ type: "text", text: "/a.txt" })]);
      assert.deepEqual(turn, [["the text of /a.txt"], { stopReason: "end_turn" }]);
      const waiting = prompt();
      await once(said, "text");
      await client.notify("session/cancel", { sessionId });
      assert.deepEqual(await waiting, { stopReason: "cancelled" });
      assert.deepEqual(await client.request("_test/echo", { a: 1 }), { a: 1 });
      await assert.rejects(client.request("session/new", { cwd: 1, mcpServers: [] }), { code: -32602, data: { path: "/cwd" } });
    });
  agent.stdin.end();
  assert.deepEqual(await once(agent, "exit"), [0, null]);
});

const tools = project("mcp/2025-11-25", "tools.ts");
const toolsOverHttp = async (t) => {
  const [{ fetchHandler }, { setUp }] = [await tools.load("server.js"), await tools.load("../main.js")];
  return new URL(await serve(t, fetchHandler(setUp)));
};
const transports = {
  stdio: () => {
    const args = ["-e", 'import("./main.js").then((main) => main.serveStdio())'];
    return new mcp1.StdioClientTransport({ command: process.execPath, args, cwd: tools.folder });
  },
  "Streamable HTTP": async (t) => new mcp1.StreamableHTTPClientTransport(await toolsOverHttp(t)),
};

for (const [name, transport] of Object.entries(transports)) {
  test(`an MCP server logs, reports progress, asks the user and is cancelled, over ${name}`, async (t) => {
    const client = new mcp1.Client(me, { capabilities: { elicitation: { form: {} } } });
    const [log, progress, faults] = [new EventEmitter(), [], []];
    client.onerror = (error) => faults.push(error);
    client.setRequestHandler(mcp1.ElicitRequestSchema, () => elicited);
    client.setNotificationHandler(mcp1.LoggingMessageNotificationSchema, ({ params }) => log.emit(params.data));
    t.after(() => client.close());
    const ready = once(log, "ready");
    await client.connect(await transport(t));
    await ready;

    await client.ping();
    assert.equal((await client.listTools()).tools.length, 2);
    const controller = new AbortController();
    const waiting = client.callTool({ name: "wait" }, undefined, { signal: controller.signal });
    await once(log, "waiting");
    const { content } = await client.callTool({ name: "greet" }, undefined, { onprogress: (p) => progress.push(p) });
    assert.deepEqual([content, progress], [greeting, [{ progress: 1 }]]);
    controller.abort();
    await Promise.all([assert.rejects(waiting), once(log, "cancelled")]);
    await assert.rejects(client.callTool({ name: "other" }), { code: -32602 });
    assert.deepEqual(faults, []);
  });
}

test("sessions are kept apart, checked, ended and bounded", async (t) => {
  const url = await toolsOverHttp(t);
  const initialize = (params) => post(url, { id: 0, method: "initialize", params });
  const start = async () => {
    const response = await initialize({ protocolVersion: "2025-11-25", capabilities: {}, clientInfo: me });
    await response.text();
    return { "mcp-session-id": response.headers.get("mcp-session-id") };
  };
  const ping = async (headers) => (await post(url, { id: 1, method: "ping" }, headers)).status;
  const [old, used, ended] = [await start(), await start(), await start()];
  await fetch(url, { method: "DELETE", headers: ended });
  const wrongVersion = { ...used, "mcp-protocol-version": "2020-01-01" };
  assert.deepEqual(await Promise.all([old, ended, {}, wrongVersion].map(ping)), [200, 404, 400, 400]);
  assert.equal((await initialize({})).headers.get("mcp-session-id"), null);

  assert.equal(await ping(used), 200);
  for (let count = 2; count <= 1024; count++) await start();
  assert.deepEqual([await ping(old), await ping(used)], [404, 200]);
});

test("an MCP server with no sessions is discovered, asks for input, is cancelled and checks its headers", async (t) => {
  const { load } = project("mcp/2026-07-28", "stateless-tools.ts");
  const [{ fetchHandler }, { setUp }, cancelled] = [await load("server.js"), await load("../main.js"), signal()];
  const url = await serve(t, fetchHandler((server) => setUp(server, cancelled.resolve)));
  const versionNegotiation = { mode: { pin: "2026-07-28" } };
  const client = new mcp.Client(me, { capabilities: { elicitation: { form: {} } }, versionNegotiation });
  client.setRequestHandler("elicitation/create", () => elicited);
  t.after(() => client.close());
  await client.connect(new mcp.StreamableHTTPClientTransport(new URL(url)));

  const [{ name }] = (await client.listTools()).tools;
  assert.deepEqual((await client.callTool({ name, arguments: { region: "Zürich" } })).content, greeting);
  const controller = new AbortController();
  const options = { signal: controller.signal, onprogress: () => controller.abort() };
  await Promise.all([assert.rejects(client.callTool({ name: "wait" }, options)), cancelled]);

  const refused = async (method, headers) => {
    const response = await post(url, { id: 1, method, params: { name: "a" } }, headers);
    return `${response.status} ${(await response.json()).error.code}`;
  };
  assert.equal(await refused("tools/call", { "mcp-method": "tools/call", "mcp-name": "b" }), "400 -32020");
  assert.equal(await refused("tools/list", {}), "400 -32020");
  assert.equal(await refused("other", { "mcp-method": "other" }), "404 -32601");
});
