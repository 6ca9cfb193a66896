// Runs each workload on both clients in turn, and prints the medians. Ours checks every payload; the peer none.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { recorded } from "./recorded.js";

const [generated, recordings] = process.argv.slice(2);
const { createClient } = await import(join(generated, "client.mjs"));
const { childProcess } = await import(join(generated, "node.mjs"));
const { notifications, approval } = recorded(recordings);
const server = (framing) => [process.execPath, [join(import.meta.dirname, "server.js"), framing, recordings]];
const ROUNDS = 5;

let heard = 0;
const hear = () => void heard++;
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

function calls(count, inFlight) {
  const params = { threadId: "thread", input: [{ type: "text", text: "run the tests" }] };
  const caller = async (client) => {
    for (let call = 0; call < count / inFlight; call++) hear(await client.request("turn/start", params));
  };
  return [count, (client) => Promise.all(Array.from({ length: inFlight }, () => caller(client)))];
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

async function rate(client, count, work) {
  heard = 0;
  const start = performance.now();
  await work(client);
  assert.equal(heard, count);
  return (1000 * count) / (performance.now() - start);
}

const clients = [ours(), peer()];
for (const [what, goal, count, work] of workloads) {
  const rates = clients.map(() => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [index, client] of clients.entries()) rates[index].push(await rate(client, count, work));
  }
  // The first round only warms up.
  const [our, their] = rates.map((all) => Math.round(all.slice(1).sort((a, b) => a - b)[ROUNDS >> 1]));
  console.log(
    `TypeScript client, ${what} | ${our}/s | vscode-jsonrpc ${their}/s | ${(our / their).toFixed(1)}x | ${goal}`,
  );
}
for (const client of clients) await client.close();
