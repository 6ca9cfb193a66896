// Our client beside vscode-jsonrpc and a bare one, on the same server. Ours checks every payload; the others none.

import { spawn } from "node:child_process";
import { join } from "node:path";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { bareClient, calls, compare, hear } from "./harness.js";
import { recorded } from "./recorded.js";

const [generated, recordings] = process.argv.slice(2);
const { createClient } = await import(join(generated, "client.mjs"));
const { childProcess } = await import(join(generated, "node.mjs"));
const { notifications, approval } = recorded(recordings);
const server = (framing) => [process.execPath, [join(import.meta.dirname, "server.js"), framing, recordings]];

const accept = () => (hear(), { decision: "accept" });

function ours() {
  const client = createClient(childProcess(...server("lines")), { onUnknownNotification: hear });
  for (const method of new Set(notifications.map((message) => message.method))) client.on(method, hear);
  client.handle(approval.method, accept);
  return { request: (method, params) => client.requestUntyped(method, params), close: () => client.close() };
}

function peer() {
  const child = spawn(...server("headers"), { stdio: ["pipe", "pipe", "inherit"] });
  const connection = createMessageConnection(child.stdout, child.stdin);
  connection.onNotification(hear);
  connection.onRequest(approval.method, accept);
  connection.listen();
  return {
    request: (method, params) => connection.sendRequest(method, params),
    close: () => child.stdin.end(),
  };
}

const workloads = [
  [
    "recorded notifications",
    ">= 2x",
    50 * notifications.length,
    (client) => client.request("stream", { rounds: 50 }),
  ],
  ["calls, 64 in flight", ">= 2x", ...calls(19_200, 64)],
  [
    "approvals, 64 in flight",
    ">= 2x",
    19_200,
    (client) => client.request("ask", { count: 19_200, inFlight: 64 }),
  ],
  ["calls, one at a time", ">= 2x", ...calls(5000, 1)],
];

const clients = [ours(), peer(), bareClient(...server("lines"), "lines")];
for (const workload of workloads) await compare("client", "vscode-jsonrpc", clients.slice(0, 2), workload);
await compare("client", "a bare ping-pong", [clients[0], clients[2]], ["one at a time", ">= 0.9x", ...calls(20_000, 1)]);
for (const client of clients) await client.close();
