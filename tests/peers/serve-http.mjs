// Starts a real server on a free loopback port, prints its URL, and ends when its input does.
//
// usage: serve-http.mjs everything | stateless | anvil | tls KEY CERTIFICATE

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, Server } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { buffer, json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const { listen } = Server.prototype;
const announce = (url) => process.stdout.write(`${url}\n`);
const onLoopback = (server, scheme = "http") =>
  listen.call(server, 0, "127.0.0.1", () => announce(`${scheme}://127.0.0.1:${server.address().port}/mcp`));

const servers = {
  /** MCP up to 2025-11-25. Left to itself, it would listen on every interface. */
  async everything() {
    console.log = () => {};
    Server.prototype.listen = function () {
      return onLoopback(this);
    };
    await import("@modelcontextprotocol/server-everything/dist/transports/streamableHttp.js");
  },

  /** MCP 2026-07-28 on the official SDK, which checks each header against the body. */
  async stateless() {
    const { createMcpHandler, fromJsonSchema, McpServer } = await import("@modelcontextprotocol/server");
    const say = (text) => ({ content: [{ type: "text", text }] });
    const mirrored = (type, header) => ({ type, "x-mcp-header": header });
    const deep = { type: "object", properties: { rows: mirrored("integer", "Rows") } };
    const inputSchema = fromJsonSchema({
      type: "object",
      properties: { region: mirrored("string", "Region"), deep },
    });
    const cancelled = new EventTarget();
    const wasCancelled = once(cancelled, "abort");
    const makeServer = () => {
      const mcp = new McpServer({ name: "stateless", version: "1" });
      mcp.registerTool("where", { inputSchema }, ({ region }) => say(region));
      mcp.registerTool("cancelled", {}, () => wasCancelled.then(() => say("yes")));
      mcp.registerTool("wait", {}, async ({ mcpReq }) => {
        mcpReq.signal.addEventListener("abort", () => cancelled.dispatchEvent(new Event("abort")));
        await mcpReq.notify({
          method: "notifications/progress",
          params: { progressToken: "p", progress: 1 },
        });
        return new Promise(() => {});
      });
      mcp.registerResource("note", "note:///世界", {}, ({ href }) => ({
        contents: [{ uri: href, text: "hello" }],
      }));
      return mcp;
    };
    const handler = createMcpHandler(makeServer, { legacy: "reject" });
    onLoopback(
      createServer(async (request, response) => {
        const gone = new AbortController();
        response.on("close", () => gone.abort());
        const { method, headers } = request;
        const init = { method, headers, body: await buffer(request), signal: gone.signal };
        const answer = await handler.fetch(new Request(`http://${headers.host}${request.url}`, init));
        response.writeHead(answer.status, Object.fromEntries(answer.headers));
        Readable.from(answer.body ?? [])
          .on("error", () => response.destroy())
          .pipe(response);
      }),
    );
  },

  /** An Ethereum node. */
  async anvil() {
    const platform = `${process.platform}-${process.arch === "x64" ? "amd64" : process.arch}`;
    const program = new URL(`node_modules/@foundry-rs/anvil-${platform}/bin/anvil`, import.meta.url);
    const anvil = spawn(fileURLToPath(program), ["--host", "127.0.0.1", "--port", "0"]);
    process.on("exit", () => anvil.kill());
    createInterface(anvil.stdout).on("line", (line) => {
      if (line.startsWith("Listening on ")) announce(`http://${line.split(" ")[2]}`);
    });
  },

  /** Answers any request with "secret". */
  tls(key, certificate) {
    const answer = async (request, response) =>
      response.end(JSON.stringify({ id: (await json(request)).id, result: "secret" }));
    onLoopback(createTlsServer({ key: readFileSync(key), cert: readFileSync(certificate) }, answer), "https");
  },
};

process.stdin.on("end", () => process.exit()).resume();
await servers[process.argv[2]](...process.argv.slice(3));
