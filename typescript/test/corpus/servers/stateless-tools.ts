// An MCP 2026-07-28 server, whose tool asks the user by a result that needs input.

import type { Server } from "./protocol/server.js";

const cache = { cacheScope: "public", ttlMs: 0 } as const;

export function setUp(server: Server, onCancel: () => void): void {
  server.handle("server/discover", () => ({ ...cache, supportedVersions: ["2026-07-28"], capabilities: { tools: {} } }));
  const properties = { region: { type: "string", "x-mcp-header": "Region" } };
  server.handle("tools/list", () => ({ ...cache, tools: [{ name: "grüß", inputSchema: { type: "object", properties } }] }));
  server.handle("tools/call", ({ name, inputResponses, _meta: { progressToken } }, { signal }) => {
    if (progressToken !== undefined) server.notify("notifications/progress", { progressToken, progress: 1 });
    if (name === "wait") return new Promise<never>(() => signal.addEventListener("abort", onCancel));
    const answer = inputResponses?.["who"];
    if (answer && "action" in answer) return { content: [{ type: "text", text: `hello, ${String(answer.content?.["who"])}` }] };
    const requestedSchema = { type: "object", properties: { who: { type: "string" } } } as const;
    return {
      resultType: "input_required",
      inputRequests: { who: { method: "elicitation/create", params: { message: "Who is there?", requestedSchema } } },
    };
  });
}
