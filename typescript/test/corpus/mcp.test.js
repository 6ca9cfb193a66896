import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { corpus, generate, REPOSITORY } from "../support/project.js";

/** A server on the official SDK, whose one tool pings the client, then waits to be cancelled. */
const server = `
  import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
  import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

  const mcp = new McpServer({ name: "test", version: "1" }, { capabilities: { logging: {} } });
  const log = (data) => mcp.sendLoggingMessage({ level: "info", data });
  mcp.registerTool("wait", {}, async ({ signal }) => {
    signal.onabort = () => log("cancelled");
    await mcp.server.ping();
    await log("waiting");
    return new Promise(() => {});
  });
  await mcp.connect(new StdioServerTransport());
`;

test("a client generated from the MCP schema calls, answers and cancels on a real server", async (t) => {
  const { load } = generate(corpus("mcp/2025-11-25/schema.json"));
  const [{ createClient }, { childProcess }] = [await load("client.js"), await load("node.js")];
  const cwd = join(REPOSITORY, "tests/peers");
  const client = createClient(childProcess(process.execPath, ["--input-type=module", "-e", server], { cwd }));
  t.after(() => client.close());
  const logged = async () => (await client.waitFor("notifications/message")).data;

  const clientInfo = { name: "test", version: "1" };
  await client.request("initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  client.notify("notifications/initialized");
  const { tools } = await client.request("tools/list");

  const controller = new AbortController();
  const call = client.request("tools/call", { name: tools[0].name }, { signal: controller.signal });
  assert.equal(await logged(), "waiting");
  controller.abort();
  await assert.rejects(call, { name: "AbortError" });
  assert.equal(await logged(), "cancelled");
});
