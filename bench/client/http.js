// The client's `http` beside bare `fetch`, which only posts JSON and parses the reply. Both call one server in another
// process. They take turns for nine rounds of 300 ms after one to warm up, and each figure is the median.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { median } from "../timing.mjs";

const { createClient, http } = await import(pathToFileURL(join(process.argv[2], "client.mjs")));
const [ROUNDS, ROUND_MS] = [9, 300];

const SERVER = `
  const server = require("node:http").createServer(async (request, response) => {
    const { id, params } = await require("node:stream/consumers").json(request);
    response.setHeader("content-type", "application/json").end(JSON.stringify({ jsonrpc: "2.0", id, result: params }));
  });
  server.listen(0, "127.0.0.1", () => console.log(server.address().port));
`;
const server = spawn(process.execPath, ["-e", SERVER], { stdio: ["ignore", "pipe", "inherit"] });
const url = `http://127.0.0.1:${Number(await once(server.stdout, "data"))}/`;

const client = createClient(http(url));
let id = 0;
const callers = [
  (params) => client.requestUntyped("echo", params),
  async (params) => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: ++id, method: "echo", params });
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body,
    });
    return (await response.json()).result;
  },
];

async function round(call, params, inFlight) {
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  let calls = 0;
  const caller = async () => {
    for (; performance.now() - start < ROUND_MS; calls++)
      assert.equal((await call(params)).length, params.length);
  };
  await Promise.all(Array.from({ length: inFlight }, caller));
  const { user, system } = process.cpuUsage(cpu);
  return { rate: (1000 * calls) / (performance.now() - start), cpu: (user + system) / calls };
}

const question = {
  approvalId: 0,
  threadId: crypto.randomUUID(),
  command: ["git", "commit", "-m", "Fix the build"],
  cwd: "/home/user/project",
};
for (const [size, length] of Object.entries({ small: 1, large: 500 })) {
  const params = Array.from({ length }, () => question);
  for (const inFlight of [64, 1]) {
    const rounds = [[], []];
    for (let turn = 0; turn <= ROUNDS; turn++) {
      for (const [index, call] of callers.entries()) rounds[index].push(await round(call, params, inFlight));
    }
    const medians = (figure) => rounds.map((all) => Math.round(median(all.slice(1).map((one) => one[figure]))));
    const what = `TypeScript HTTP client, ${size} calls, ${inFlight} in flight`;
    const [[our, their], [ourCpu, theirCpu]] = [medians("rate"), medians("cpu")];
    console.log(`${what} | ${our}/s | fetch ${their}/s | ${(our / their).toFixed(2)}x | 0.9x`);
    console.log(
      `${what}, CPU a call | ${ourCpu} µs | fetch ${theirCpu} µs | ${(theirCpu / ourCpu).toFixed(2)}x | none`,
    );
  }
}
await client.close();
server.kill();
