// Our server beside vscode-jsonrpc's, each a child process of the same bare client. Ours checks the params.

import { join } from "node:path";
import { bareClient, calls, compare } from "./harness.js";
import { recorded } from "./recorded.js";

const [generated, recordings, role] = process.argv.slice(2);
const { turnStarted } = recorded(recordings);

if (role === "ours") {
  const { createServer } = await import(join(generated, "server.mjs"));
  const { stdio } = await import(join(generated, "node.mjs"));
  createServer(stdio()).handle("turn/start", () => turnStarted);
} else if (role === "peer") {
  const { createMessageConnection } = await import("vscode-jsonrpc/node");
  const connection = createMessageConnection(process.stdin, process.stdout);
  connection.onRequest("turn/start", () => turnStarted);
  connection.listen();
} else {
  const start = (role, framing) => bareClient(process.execPath, [...process.argv.slice(1), role], framing);
  const clients = [start("ours", "lines"), start("peer", "headers")];
  await compare("server", "vscode-jsonrpc", clients, ["calls, 64 in flight", ">= 2x", ...calls(19_200, 64)]);
  await compare("server", "vscode-jsonrpc", clients, ["calls, one at a time", ">= 2x", ...calls(5000, 1)]);
  for (const client of clients) client.close();
}
