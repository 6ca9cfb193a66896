// Runs a workload on two clients in turn, and prints the medians.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { median } from "../timing.mjs";
import { FRAMERS, readFrames } from "./frames.js";

const ROUNDS = 5;

let heard = 0;
export const hear = () => void heard++;

/** A client that only writes and parses JSON. */
export function bareClient(command, args, framing) {
  const child = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });
  const pending = new Map();
  let lastId = 0;
  readFrames(child.stdout, framing, (texts) => {
    for (const text of texts) {
      const { id, result } = JSON.parse(text);
      assert.ok(result);
      pending.get(id)(result);
      pending.delete(id);
    }
  });
  return {
    request(method, params) {
      // With several calls in flight, those of one tick share a write.
      if (pending.size > 0 && !child.stdin.writableCorked) {
        child.stdin.cork();
        queueMicrotask(() => child.stdin.uncork());
      }
      child.stdin.write(FRAMERS[framing](JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params })));
      return new Promise((resolve) => pending.set(lastId, resolve));
    },
    close: () => child.stdin.end(),
  };
}

export function calls(count, inFlight) {
  const params = { threadId: "thread", input: [{ type: "text", text: "run the tests" }] };
  const caller = async (client) => {
    for (let call = 0; call < count / inFlight; call++) hear(await client.request("turn/start", params));
  };
  return [count, (client) => Promise.all(Array.from({ length: inFlight }, () => caller(client)))];
}

async function rate(client, count, work) {
  heard = 0;
  const start = performance.now();
  await work(client);
  assert.equal(heard, count);
  return (1000 * count) / (performance.now() - start);
}

export async function compare(side, peer, clients, [what, goal, count, work]) {
  const rates = clients.map(() => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [index, client] of clients.entries()) rates[index].push(await rate(client, count, work));
  }
  // The first round only warms up.
  const [our, their] = rates.map((all) => Math.round(median(all.slice(1))));
  console.log(`TypeScript ${side}, ${what} | ${our}/s | ${peer} ${their}/s | ${(our / their).toFixed(2)}x | ${goal}`);
}
