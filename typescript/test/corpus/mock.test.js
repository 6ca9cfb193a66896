// `wiredrift mock` in place of real servers: Codex for a generated client, and MCP for the official SDK's clients.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { listen, recording, WIREDRIFT } from "../support/mock.js";
import { corpus, generate, REPOSITORY, run, scratch } from "../support/project.js";

const peer = createRequire(join(REPOSITORY, "tests/peers/package.json"));

test("a real Codex turn with an approval, recorded once, replays with no Codex", () => {
  const source = corpus("codex/0.177.4.json");
  const turn = readFileSync(join(import.meta.dirname, "codex-turn.ts"), "utf8");
  const { folder: cwd } = generate(source, { "turn.ts": turn }, { types: ["node"] });
  const record = ["node", "turn.js", "accept", WIREDRIFT, "record", "turn.jsonl", "--", "codex", "app-server"];
  const real = JSON.parse(run(join(REPOSITORY, "tests/peers/with-codex"), record, { cwd }));
  assert.deepEqual([real.commands, real.turn, real.ran], [["completed"], "completed", true]);

  const lines = readFileSync(join(cwd, "turn.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  const workdir = lines.find(({ message }) => message.method === "thread/start").message.params.cwd;
  const replay = (decision, CODEX_WORKDIR) => {
    // The mock runs under `record` too, which shows what it sent and keeps its log.
    const mock = [WIREDRIFT, "mock", source, "--replay", "turn.jsonl"];
    const server = ["/bin/sh", "-c", '"$@" 2>log; echo $? >status', "sh", WIREDRIFT, "record", "--force", "again.jsonl", "--", ...mock];
    const options = { cwd, env: { PATH: "", CODEX_WORKDIR }, encoding: "utf8", timeout: 60_000 };
    const { stdout } = spawnSync(process.execPath, ["turn.js", decision, ...server], options);
    return { stdout, log: readFileSync(join(cwd, "log"), "utf8"), status: readFileSync(join(cwd, "status"), "utf8") };
  };
  const same = replay("accept", workdir);
  assert.deepEqual([JSON.parse(same.stdout), same.log, same.status], [{ ...real, ran: false }, "", "0\n"]);
  const again = readFileSync(join(cwd, "again.jsonl"), "utf8").trim().split("\n").map(JSON.parse);
  const ofServer = (all) => all.filter(({ from }) => from === "server");
  assert.deepEqual(ofServer(again), ofServer(lines));

  const answered = lines.findIndex(({ message }) => message.result?.decision) + 1;
  assert.match(replay("decline", workdir).log, new RegExp(`turn.jsonl:${answered}: .* expected "accept", found "decline"`));
  assert.match(replay("accept", "/elsewhere").log, /`thread\/start` differs at \/params\/cwd/);
});

const sdks = {
  "2025-11-25": () => ({
    ...peer("@modelcontextprotocol/sdk/client/index.js"),
    ...peer("@modelcontextprotocol/sdk/client/stdio.js"),
    ...peer("@modelcontextprotocol/sdk/client/streamableHttp.js"),
  }),
  "2026-07-28": () => ({
    ...peer("@modelcontextprotocol/client"),
    ...peer("@modelcontextprotocol/client/stdio"),
    options: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
  }),
};
sdks["2025-06-18"] = sdks["2025-11-25"];

async function connect(t, version, over, args = [], prepare = () => {}) {
  const { Client, StdioClientTransport, StreamableHTTPClientTransport, options } = sdks[version]();
  const source = corpus(`mcp/${version}/schema.json`);
  const client = new Client({ name: "test", version: "1" }, { enforceStrictCapabilities: true, ...options });
  const faults = [];
  // oxlint-disable-next-line unicorn/prefer-add-event-listener -- the SDK has only this hook
  client.onerror = (error) => faults.push(error);
  prepare(client);
  await client.connect(
    over === "HTTP"
      ? new StreamableHTTPClientTransport(new URL("/mcp", (await listen(t, source, ...args)).http))
      : new StdioClientTransport({ command: WIREDRIFT, args: ["mock", source, ...args] }),
  );
  t.after(() => client.close());
  return { client, faults };
}

for (const over of ["stdio", "HTTP"]) {
  for (const version of Object.keys(sdks)) {
    test(`the official client of MCP ${version} uses the mock over ${over}`, async (t) => {
      const { client, faults } = await connect(t, version, over);
      const { tools } = await client.listTools();
      assert.deepEqual((await client.callTool({ name: tools[0].name })).content, [{ type: "text", text: "Hello, world." }]);
      const { resources } = await client.listResources();
      assert.equal((await client.readResource({ uri: resources[0].uri })).contents.length, 1);
      const { prompts } = await client.listPrompts();
      assert.equal((await client.getPrompt({ name: prompts[0].name })).messages.length, 1);
      assert.equal((await client.listResourceTemplates()).resourceTemplates.length, 1);
      if (version === "2026-07-28") await (await client.listen({ toolsListChanged: true })).close();
      else assert.deepEqual(await client.ping(), {});
      assert.deepEqual(faults, []);
    });
  }

  test(`a replay of MCP over ${over} brings progress, a request, and a notification between calls`, async (t) => {
    const [info, file] = [{ name: "test", version: "1" }, join(scratch(), "mcp.jsonl")];
    const handshake = { protocolVersion: "2025-11-25", capabilities: { tools: {} } };
    const frames = recording(
      ["client", { id: "a", method: "initialize", params: { ...handshake, capabilities: {}, clientInfo: info } }],
      ["server", { id: "a", result: { ...handshake, serverInfo: info } }],
      ["client", { method: "notifications/initialized" }],
      ["client", { id: "b", method: "tools/call", params: { name: "work", _meta: { progressToken: "b" } } }],
      ["server", { method: "notifications/progress", params: { progressToken: "b", progress: 1 } }],
      ["server", { id: 0, method: "ping" }],
      ["client", { id: 0, result: {} }],
      ["server", { id: "b", result: { content: [] } }],
      ["server", { method: "notifications/tools/list_changed" }],
    );
    writeFileSync(file, frames);
    let heard;
    const prepare = (client) => (heard = new Promise((resolve) => (client.fallbackNotificationHandler = resolve)));
    const { client, faults } = await connect(t, "2025-11-25", over, ["--replay", file], prepare);
    const progress = [];
    const result = await client.callTool({ name: "work" }, undefined, { onprogress: (each) => progress.push(each) });
    assert.deepEqual([result, progress], [{ content: [] }, [{ progress: 1 }]]);
    assert.deepEqual([(await heard).method, faults], ["notifications/tools/list_changed", []]);
  });
}

test("an MCP session is needed, and ends with DELETE", async (t) => {
  const { http } = await listen(t, corpus("mcp/2025-11-25/schema.json"));
  const post = (headers, method, params) => fetch(http, { method: "POST", headers, body: JSON.stringify({ id: 1, method, params }) });
  const clientInfo = { name: "test", version: "1" };
  const started = await post({}, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  const headers = { "mcp-session-id": started.headers.get("mcp-session-id") };
  const responses = [await post({}, "ping"), await post(headers, "ping"), await fetch(http, { method: "DELETE", headers }), await post(headers, "ping")];
  assert.deepEqual(responses.map(({ status }) => status), [400, 200, 204, 404]);
});

test("a client generated from LSP does the handshake and a hover, and the mock ends on `exit`", async () => {
  const source = corpus("lsp/3.17.5.json");
  const { load } = generate(source);
  const [{ createClient }, { childProcess }, examples] = await Promise.all(["client.js", "node.js", "examples.js"].map(load));
  const client = createClient(childProcess(WIREDRIFT, ["mock", source]));
  const { capabilities } = await client.request("initialize", examples.exampleInitializeParams());
  assert.deepEqual([capabilities.hoverProvider, capabilities.positionEncoding], [true, undefined]);
  assert.deepEqual(await client.request("textDocument/hover", examples.exampleHoverParams()), examples.exampleHover());
  await client.request("shutdown");
  client.notify("exit");
  await client.closed;
});
