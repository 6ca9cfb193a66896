import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { BANK, bankClient } from "./support/bank.js";
import { generate } from "./support/project.js";
import { scripted } from "./support/scripted.js";

const types = `
  import type { Client, Subscription } from "./protocol/client.js";

  export async function compiles(client: Client): Promise<Subscription> {
    await client.subscribe("watchBalance", { account: "a" }, (balance) => balance.toFixed(), { timeoutMs: 1 });
    await client.subscribe("watchPayments", undefined, ({ amount }) => amount.toFixed());
    // @ts-expect-error its params are required
    await client.subscribe("watchBalance", () => {});
    // @ts-expect-error the item is its own, though the notification is shared
    await client.subscribe("watchBalance", { account: "a" }, (item) => item.amount);
    // @ts-expect-error it is no subscription
    await client.subscribe("pay", { account: "a", amount: 1 }, () => {});
    return client.subscribe("watchPayments", ({ account }) => account.length, { timeoutMs: 1 });
  }
`;

const { createClient, isErrorOf } = await bankClient({ "types.ts": types });
const payment = { account: "a", amount: 1 };
const item = (subscription, result) => ({ method: "update", params: { subscription, result } });
const calls = (sent) => sent.map(({ method, params }) => [method, params]);

/** A client that has asked to watch a balance, as its request 1. */
function watching(options, clientOptions) {
  const peer = Object.assign(scripted(clientOptions, createClient), { heard: [] });
  peer.opened = peer.client.subscribe("watchBalance", { account: "a" }, (n) => peer.heard.push(n), options);
  peer.sent.length = 0;
  return peer;
}

test("each item goes to its own subscription, and is checked by its type", async () => {
  const { client, say, heard, faults } = watching();
  const [payments, raw] = [[], []];
  void client.subscribe("watchPayments", (item) => payments.push(item));
  client.on("update", ({ subscription }) => raw.push(subscription));
  await say({ id: 1, result: 7 }, { id: 2, result: "7" });
  await say(item(7, 1), item("7", payment), item(7, payment), item(8, 2), item(7, 3));
  assert.deepEqual([heard, payments, raw], [[1, 3], [payment], [7, "7", 7, 8, 7]]);
  assert.deepEqual(
    faults.map(({ name, payload }) => [name, payload]),
    [["InvalidPayloadError", payment]],
  );
});

const opening = [{ id: 1, result: 7 }, item(7, 1), item(7, 2), item(7, 3)];
const deliveries = {
  "in one read": ({ say }) => say(...opening),
  "in one batch": ({ say }) => say(opening),
  "around the reply": ({ say }) => say(opening[1], opening[0], ...opening.slice(2)),
  async "a microtask apart"({ receiver }) {
    for (const frame of opening) await receiver.frame(JSON.stringify(frame));
  },
};

for (const [how, deliver] of Object.entries(deliveries)) {
  test(`items that come ${how} are delivered in order, once the caller has the handle`, async () => {
    const peer = watching();
    void (async () => peer.heard.push((await peer.opened).id))();
    await deliver(peer);
    await peer.say(item(7, 4));
    assert.deepEqual(peer.heard, [7, 1, 2, 3, 4]);
  });
}

test("unsubscribing stops the items at once, and is sent once", async () => {
  const { say, sent, heard, opened, faults } = watching();
  await say({ id: 1, result: "a" });
  const { unsubscribe, ended } = await opened;
  const stopped = [unsubscribe(), unsubscribe()];
  await say(item("a", 1), { id: 2, result: true });
  await Promise.all(stopped);
  assert.deepEqual(await ended, { reason: "unsubscribed" });
  assert.deepEqual([calls(sent), heard, faults], [[["unwatchBalance", ["a"]]], [], []]);
});

test("a refused unsubscribe is reported, and one that the connection's end cuts off is not", async () => {
  const refuse = ({ say }) => say({ id: 2, error: { code: -32601, message: "no" } });
  for (const [finish, codes] of [
    [refuse, [-32601]],
    [({ client }) => client.close(), []],
  ]) {
    const peer = watching();
    await peer.say({ id: 1, result: 7 });
    const { unsubscribe } = await peer.opened;
    await Promise.all([unsubscribe(), finish(peer)]);
    assert.deepEqual(
      peer.faults.map(({ code }) => code),
      codes,
    );
  }
});

test("the server's error ends it", async () => {
  const { signal } = new AbortController();
  const { say, sent, heard, opened } = watching({ signal });
  await say({ id: 1, result: 7 }, item(7, 1), { method: "update", params: { subscription: 7, error: "gone" } }, item(7, 2));
  const subscription = await opened;
  await subscription.unsubscribe();
  assert.deepEqual(await subscription.ended, { reason: "failed", error: "gone" });
  assert.deepEqual([heard, sent, getEventListeners(signal, "abort")], [[1], [], []]);
});

test("the connection's end comes after the last item", async () => {
  const { client, receiver, heard, opened } = watching();
  for (const frame of opening) receiver.frame(JSON.stringify(frame));
  receiver.closed("the server left");
  assert.deepEqual(await (await opened).ended, { reason: "closed", error: await client.closed });
  assert.deepEqual(heard, [1, 2, 3]);
  await assert.rejects(client.subscribe("watchPayments", assert.fail), { name: "ClosedError" });
});

test("a call that was given up is unsubscribed when its reply comes", async () => {
  const controller = new AbortController();
  const peers = [watching({ signal: controller.signal }), watching({ timeoutMs: 0 }), watching({}, { timeoutMs: 0 })];
  controller.abort();
  const errors = await Promise.all(peers.map(({ opened }) => opened.catch(({ name }) => name)));
  assert.deepEqual(errors, ["AbortError", "TimeoutError", "TimeoutError"]);
  for (const { client, say, sent, heard } of peers) {
    await say(...opening);
    assert.deepEqual([calls(sent), heard], [[["unwatchBalance", [7]]], []]);
    await client.close();
  }
});

test("a signal also ends an open subscription, and one that has aborted starts none", async () => {
  const controller = new AbortController();
  const { client, say, sent, opened } = watching({ signal: controller.signal });
  await say({ id: 1, result: 7 });
  controller.abort();
  assert.deepEqual(await (await opened).ended, { reason: "unsubscribed" });
  await assert.rejects(client.subscribe("watchPayments", assert.fail, controller), { name: "AbortError" });
  assert.deepEqual(calls(sent), [["unwatchBalance", [7]]]);
});

test("a refusal narrows, and an id that would be rounded is an error", async () => {
  for (const [reply, expected] of [
    ['{"id":1,"error":{"code":404,"message":"no"}}', (error) => isErrorOf(error, "watchBalance", "NoAccount")],
    ['{"id":1,"result":9007199254740993}', Error],
  ]) {
    const { say, opened } = watching();
    await Promise.all([assert.rejects(opened, expected), say(reply)]);
  }
});

test("a listener that throws or rejects is reported, and gets the next item", async () => {
  const { client, say, faults } = scripted({}, createClient);
  void client.subscribe("watchBalance", { account: "a" }, (n) => {
    if (n === 1) throw n;
    return Promise.reject(n);
  });
  await say(...opening);
  assert.deepEqual(faults, [1, 2, 3]);
});

test("an item and an error's data get the members that serde would fill in", async () => {
  const source = JSON.parse(readFileSync(BANK, "utf8"));
  const read = { type: "object", properties: { tags: { type: "array", default: [] } } };
  source.definitions.Tagged = { ...read, "x-writes": { ...read, required: ["tags"] } };
  source.methods[2].subscription.item = { $ref: "#/definitions/Tagged" };
  source.methods[2].errors = [{ code: 1, message: "full", data: { $ref: "#/definitions/Tagged" } }];
  const main = `
    import { isErrorOf, type Client } from "./protocol/client.js";
    export const watch = (client: Client, heard: number[]) =>
      client.subscribe("watchPayments", ({ tags }) => heard.push(tags.length)).catch((error: unknown) => {
        if (isErrorOf(error, "watchPayments")) heard.push(error.data.tags.length);
      });
  `;
  const { load } = generate("bank.json", { "bank.json": source, "main.ts": main });
  const [{ client, say }, heard] = [scripted({}, (await load("client.js")).createClient), []];
  const { watch } = await load("../main.js");
  const calls = [watch(client, heard), watch(client, heard)];
  await say({ id: 1, result: 7 }, item(7, {}), { id: 2, error: { code: 1, message: "full", data: {} } });
  await Promise.all(calls);
  assert.deepEqual(heard, [0, 0]);
});
