// An MCP 2025-11-25 server. One tool reports progress and asks the user; the other waits to be cancelled.

import { stdio } from "./protocol/node.js";
import { createServer, ErrorCode, RpcError, type Server } from "./protocol/server.js";

export function setUp(server: Server): void {
  const log = (data: string): void => server.notify("notifications/message", { level: "info", data });
  server.handle("initialize", () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {}, logging: {} },
    serverInfo: { name: "tools", version: "1" },
  }));
  server.on("notifications/initialized", () => log("ready"));
  server.handle("tools/list", () => ({
    tools: ["greet", "wait"].map((name) => ({ name, inputSchema: { type: "object" } })),
  }));
  server.handle("tools/call", async ({ name, _meta }, { signal }) => {
    if (name === "wait") {
      signal.addEventListener("abort", () => log("cancelled"));
      log("waiting");
      return new Promise<never>(() => {});
    }
    if (name !== "greet") throw new RpcError(ErrorCode.invalidParams, `there is no tool ${name}`);
    const progressToken = _meta?.progressToken;
    if (progressToken !== undefined) server.notify("notifications/progress", { progressToken, progress: 1 });
    const { content } = await server.request("elicitation/create", {
      message: "Who is there?",
      requestedSchema: { type: "object", properties: { who: { type: "string" } } },
    });
    return { content: [{ type: "text", text: `hello, ${String(content?.["who"])}` }] };
  });
}

export const serveStdio = (): void => setUp(createServer(stdio()));
