// A server on the official MCP SDK, with one tool.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "sums", version: "1.0.0" });
const tool = { description: "Adds two numbers.", inputSchema: { a: z.number(), b: z.number() } };
server.registerTool("add", tool, async ({ a, b }) => {
  await server.server.ping();
  return { content: [{ type: "text", text: `${a} + ${b} = ${a + b}` }] };
});
await server.connect(new StdioServerTransport());
