import assert from "node:assert/strict";
import { test } from "node:test";
import { DELTA, delta, inTurn, scripted } from "./support/scripted.js";

test("listeners hear notifications in order until they stop", async () => {
  const { client, say } = scripted();
  const heard = [];
  const stop = client.on(DELTA, (params) => heard.push(params.delta) === 3 && stop());
  client.on(DELTA, (params) => heard.push(params.delta.toUpperCase()));
  await say(delta("a"), [delta("b"), delta("c")]);
  assert.deepEqual(heard, ["a", "A", "b", "B", "C"]);
});

test("a listener that fails is reported, and stops no other", async () => {
  const { client, say, faults } = scripted();
  client.on(DELTA, () => assert.fail("at once"));
  client.on(DELTA, async () => assert.fail("later"));
  await Promise.all([client.waitFor(DELTA), say(delta("a"))]);
  assert.deepEqual(
    faults.map(({ message }) => message),
    ["at once", "later"],
  );
});

test("a wait picks its notification, and can be aborted", async () => {
  const { client, say } = scripted();
  const wanted = client.waitFor(DELTA, { where: (params) => params.delta === "b" });
  await say(delta("a"), delta("b"));
  assert.equal((await wanted).delta, "b");

  const controller = new AbortController();
  const aborted = client.waitFor(DELTA, { signal: controller.signal });
  controller.abort();
  await assert.rejects(aborted, { name: "AbortError" });
});

test("what a newer server adds is delivered unchanged", async () => {
  const unknown = [];
  const { client, say, faults } = scripted({ onUnknownNotification: (...heard) => unknown.push(heard) });
  const additions = {
    "turn/completed": { threadId: "t", turn: { id: "u", items: [], status: "postponed", error: null, cost: 3 } },
    "thread/status/changed": { threadId: "t", status: { type: "dreaming", depth: 2 } },
    "item/started": { ...inTurn, item: { type: "hologram", id: "i" } },
  };
  for (const [method, params] of Object.entries(additions)) {
    const [heard] = await Promise.all([client.waitFor(method), say({ method, params, emittedAtMs: 1 })]);
    assert.deepEqual(heard, params);
  }
  await say({ method: "constructor", params: [1] });
  assert.deepEqual(unknown, [["constructor", [1]]]);
  assert.deepEqual(faults, []);
});

test("a wrong member is reported with its path, reaches no listener, and ends a wait", async () => {
  const { client, say, faults } = scripted();
  client.on("item/started", () => assert.fail("delivered"));
  const wait = assert.rejects(client.waitFor("item/started"), { path: "/item/text" });
  const params = { ...inTurn, item: { type: "plan", id: "i" } };
  await say({ method: "item/started", params });
  await wait;
  assert.deepEqual(
    faults.map(({ path, payload }) => [path, payload]),
    [["/item/text", params]],
  );
});

test("rubbish is reported, gets no reply, and is not fatal", async () => {
  const { client, say, sent, faults } = scripted();
  const rubbish = ["Listening...", "null", "[]", [[]], {}, { method: 1 }, { id: "stranger", result: 1 }];
  const last = client.waitFor(DELTA);
  await say(...rubbish, { id: null, error: { code: -32700, message: "parse error" } }, delta("alive"));
  assert.equal((await last).delta, "alive");
  assert.deepEqual(
    faults.map(({ name }) => name),
    [...rubbish.map(() => "ProtocolError"), "RpcError"],
  );
  assert.deepEqual(sent, []);
});
