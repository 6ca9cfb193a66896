// The client's errors and subscriptions against a real jsonrpsee server.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { WebSocket } from "ws";
import { bankClient } from "../support/bank.js";
import { REPOSITORY, run } from "../support/project.js";

const target = join(REPOSITORY, "target");
run("cargo", ["build", "--target-dir", target], { cwd: join(REPOSITORY, "tests/peers/jsonrpsee"), timeout: 900_000 });
const { createClient, isErrorOf, webSocket } = await bankClient();

async function connect(context, ids) {
  const server = spawn(join(target, "debug/jsonrpsee-bank"), [ids]);
  context.after(() => server.stdin.end());
  const [address] = await once(createInterface(server.stdout), "line");
  return { server, client: createClient(webSocket(address, { WebSocket }), { onError: assert.ifError }) };
}

for (const [ids, type] of [
  ["numbers", "number"],
  ["strings", "string"],
]) {
  test(`subscriptions that share a notification get all their own items, with ${ids} for ids`, async (context) => {
    const { client, server } = await connect(context, ids);
    const payments = [];
    await client.requestUntyped("accept");
    const watch = await client.subscribe("watchPayments", (payment) => payments.push(payment));
    assert.equal(typeof watch.id, type);
    const balances = async () => {
      const heard = [];
      const { ended } = await client.subscribe("watchBalance", { account: "a" }, (n) => heard.push(n));
      assert.deepEqual(await ended, { reason: "failed", error: "the account was closed" });
      assert.deepEqual(heard, [...Array(1000).keys()]);
    };
    await Promise.all(Array.from({ length: 8 }, balances));
    assert.deepEqual(payments, [{ account: "a", amount: 1 }]);
    await watch.unsubscribe();
    await client.requestUntyped("ended");

    await client.requestUntyped("accept");
    const last = await client.subscribe("watchPayments", () => {});
    server.stdin.end();
    assert.equal((await last.ended).reason, "closed");
  });
}

test("the server sees the end of a subscription that it accepted too late", async (context) => {
  const { client } = await connect(context, "numbers");
  await assert.rejects(client.subscribe("watchPayments", assert.fail, { timeoutMs: 0 }), { name: "TimeoutError" });
  await client.requestUntyped("accept");
  assert.equal(await client.requestUntyped("ended", [], { timeoutMs: 60_000 }), null);
});

test("its errors narrow", async (context) => {
  const { client } = await connect(context, "numbers");
  const paid = client.request("pay", { account: "a", amount: 4 });
  await assert.rejects(paid, (error) => isErrorOf(error, "pay", "Overdrawn") && error.data.missing === 3);
  const watch = client.subscribe("watchBalance", { account: "b" }, assert.fail);
  await assert.rejects(watch, (error) => isErrorOf(error, "watchBalance", "NoAccount"));
});
