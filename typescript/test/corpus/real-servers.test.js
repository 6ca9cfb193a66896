// Clients generated from the published schemas, against servers that others wrote.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { corpus, generate, REPOSITORY } from "../support/project.js";
import { scripted } from "../support/scripted.js";

const PEERS = join(REPOSITORY, "tests/peers");
const EVERYTHING = join(PEERS, "node_modules/@modelcontextprotocol/server-everything/dist/index.js");

async function serve(t, name) {
  const server = spawn(process.execPath, [join(PEERS, "serve-http.mjs"), name], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  t.after(() => server.stdin.end());
  return (await once(createInterface(server.stdout), "line"))[0];
}

/** The `client.js` and `node.js` of a source. `body` must compile as that of a function with a `client`. */
async function clientOf(source, body = "") {
  const types = `import type { Client } from "./protocol/client.js";
    export async function compiles(client: Client) { ${body} }`;
  const { load } = generate(corpus(source), { "types.ts": types });
  return { ...(await load("client.js")), ...(await load("node.js")) };
}

function open(t, createClient, transport) {
  const faults = [];
  const client = createClient(transport, { onError: (error) => faults.push(error), timeoutMs: 60_000 });
  t.after(async () => {
    await client.close();
    assert.deepEqual(faults, []);
  });
  return client;
}

const versions = {
  "2025-06-18": await clientOf(
    "mcp/2025-06-18/schema.json",
    `await client.request("tools/call", { name: "x", _meta: { progressToken: 1 } });
     await client.request("tools/list", { _meta: { progressToken: 1 } });`,
  ),
  "2025-11-25": await clientOf(
    "mcp/2025-11-25/schema.json",
    `const { task } = await client.request("tools/call", { name: "x", task: { ttl: 1 } });
     const { content } = await client.request("tools/call", { name: task.taskId });
     // @ts-expect-error a task has no content yet
     (await client.request("tools/call", { name: "x", task: {} })).content.length;
     // @ts-expect-error only some methods can be tasks
     (await client.request("prompts/get", { name: "x", task: {} })).task.taskId;
     client.handle("elicitation/create", (params) => (params.task ? { task } : { action: "decline" }));
     return content.length;`,
  ),
};

for (const [protocolVersion, { createClient, http, childProcess }] of Object.entries(versions)) {
  for (const over of ["stdio", "HTTP"]) {
    test(`MCP ${protocolVersion} over ${over}: server-everything asks, reports progress, and is cancelled`, async (t) => {
      const transport =
        over === "HTTP"
          ? http(await serve(t, "everything"))
          : childProcess(process.execPath, [EVERYTHING, "stdio"], { stderr: "ignore", graceMs: 100 });
      const frames = [];
      const tap = (receiver) => (text) => (frames.push(JSON.parse(text)), receiver.frame(text));
      const client = open(t, createClient, (receiver) => transport({ ...receiver, frame: tap(receiver) }));
      const asked = new Promise((resolve) => client.handle("roots/list", () => (resolve(), { roots: [] })));
      const clientInfo = { name: "test", version: "1" };
      await client.request("initialize", { protocolVersion, capabilities: { roots: {} }, clientInfo });
      client.notify("notifications/initialized");
      // Over HTTP, this comes on the server's own stream.
      await asked;

      const steps = [];
      client.on("notifications/progress", ({ progressToken, progress }) =>
        steps.push(`${progressToken} ${progress}`),
      );
      const slow = (progressToken, count, options) => {
        const name = "trigger-long-running-operation";
        const params = { name, arguments: { duration: count / 5, steps: count }, _meta: { progressToken } };
        return client.request("tools/call", params, options);
      };
      const controller = new AbortController();
      const cancelled = slow("cancelled", 3, { signal: controller.signal });
      await client.waitFor("notifications/progress");
      controller.abort();
      await assert.rejects(cancelled, { name: "AbortError" });
      assert.match((await slow("whole", 3)).content[0].text, /completed/);
      assert.deepEqual(
        steps.filter((step) => step.startsWith("whole")),
        ["whole 1", "whole 2", "whole 3"],
      );
      assert.ok(!frames.some(({ id, result }) => id === 2 && result), "the cancelled call got a reply");
      if (protocolVersion === "2025-06-18") return;

      const research = {
        name: "simulate-research-query",
        arguments: { topic: "tides" },
        task: { ttl: 60_000 },
      };
      const { task } = await client.request("tools/call", research);
      assert.equal(task.status, "working");
      assert.match((await client.request("tasks/result", { taskId: task.taskId })).content[0].text, /tides/);
    });
  }
}

test("MCP 2025-11-25 cancels neither `initialize` nor a task by notification", async () => {
  const { client, sent } = scripted({ timeoutMs: 0 }, versions["2025-11-25"].createClient);
  for (const [method, params] of [["initialize"], ["tools/call", { task: {} }], ["tools/call", {}]]) {
    await assert.rejects(client.request(method, params), { name: "TimeoutError" });
  }
  assert.deepEqual(sent.slice(3), [
    { jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: 3 } },
  ]);
});

test("MCP 2026-07-28: the official SDK takes the mirrored headers, and sees a closed stream", async (t) => {
  const { createClient, http } = await clientOf("mcp/2026-07-28/schema.json");
  const client = open(t, createClient, http(await serve(t, "stateless")));
  const meta = (version) => ({
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientCapabilities": {},
    progressToken: "p",
  });
  const _meta = meta("2026-07-28");
  const call = async (name, values, options) =>
    (await client.request("tools/call", { _meta, name, arguments: values }, options)).content[0].text;

  await assert.rejects(call("where", { region: "unlisted" }), {
    name: "RpcError",
    code: -32020,
    status: 400,
  });
  await client.request("tools/list", { _meta });
  for (const region of ["us-west1", "世界", " padded ", "a\r\nb: c", "=?base64?literal?="]) {
    assert.equal(await call("where", { region, deep: { rows: -7 } }), region);
  }
  assert.equal(
    (await client.request("resources/read", { _meta, uri: "note:///世界" })).contents[0].text,
    "hello",
  );
  await assert.rejects(client.request("tools/list", { _meta: meta("2099-01-01") }), { code: -32022 });

  const controller = new AbortController();
  const waiting = call("wait", {}, { signal: controller.signal });
  await client.waitFor("notifications/progress");
  controller.abort();
  await assert.rejects(waiting, { name: "AbortError" });
  assert.equal(await call("cancelled"), "yes");
});

test("ACP's extension methods compile in both directions", async () => {
  const { createClient } = await clientOf(
    "acp/1.21.0/schema.json",
    `await client.request("_vendor/ask", { any: 1 });
     client.notify("_vendor/tell");
     client.on("_vendor/told", (params) => params);
     client.handle("_vendor/asked", () => 1);
     // @ts-expect-error an extension starts with an underscore
     client.notify("vendor/tell");
     return (await client.request("session/new", { cwd: "/", mcpServers: [] })).sessionId.length;`,
  );
  const { client, say, sent } = scripted({}, createClient);
  client.handle("_vendor/asked", (params) => params);
  await say({ id: 1, method: "_vendor/asked", params: [2] });
  assert.deepEqual(sent, [{ jsonrpc: "2.0", id: 1, result: [2] }]);
});

test("a client generated from MetaMask's document sends ether on anvil", async (t) => {
  const { createClient, http } = await clientOf(
    "metamask/0.15.0.json",
    `const calls = client.batch(() => [client.request("eth_chainId"), client.request("eth_accounts")]);
     const [chain, accounts] = await Promise.all(calls);
     return chain.startsWith("0x") && accounts.map((account) => account.length);`,
  );
  const client = open(t, createClient, http(await serve(t, "anvil")));
  const [chain, [from]] = await Promise.all(
    client.batch(() => [client.request("eth_chainId"), client.request("eth_accounts")]),
  );
  assert.equal(chain, "0x7a69");
  const to = `0x${"12".repeat(20)}`;
  await client.request("eth_sendTransaction", [{ from, to, value: "0x2a" }]);
  await client.requestUntyped("evm_mine");
  assert.equal(await client.request("eth_getBalance", [to, "latest"]), "0x2a");
  await assert.rejects(client.request("eth_getBalance", ["nobody", "latest"]), {
    name: "RpcError",
    code: -32602,
  });
});
