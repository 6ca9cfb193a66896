import assert from "node:assert/strict";
import { test } from "node:test";
import { delta, DELTA, scripted } from "./support/scripted.js";

const COMPLETED = "turn/completed";
const message = (id, text) => ({ type: "agentMessage", id, text });
const completed = (turn) => ({
  method: COMPLETED,
  params: { threadId: "thread", turn: { id: "turn", status: "completed", items: [], ...turn } },
});

async function deliver(relax, frame) {
  const { client, say, faults } = scripted({ relax });
  let params;
  client.on(frame.method, (given) => (params = given));
  await say(frame);
  return faults[0]?.path ?? params;
}

test("a relaxed member may be wrong or absent, and all else is still checked and filled in", async () => {
  const relax = { [COMPLETED]: ["/turn/items/*/id", "/turn/id"] };
  const frame = completed({ id: undefined, items: [message(7, "a"), message(undefined, "b")] });
  assert.equal(await deliver({}, frame), "/turn/id");
  const { turn } = await deliver(relax, frame);
  assert.deepEqual([turn.items.map(({ id }) => id), "id" in turn, turn.error], [[7, undefined], false, null]);

  assert.equal(await deliver(relax, completed({ items: [message(7, 8)] })), "/turn/items/0/text");
  assert.equal(await deliver(relax, completed({ items: 3 })), "/turn/items");
  assert.equal(await deliver({ [COMPLETED]: ["/turn/items/1/id"] }, completed(frame.params.turn)), "/turn/id");
  assert.equal(await deliver(relax, delta(1)), "/delta");
});

test("a relaxed method is delivered whatever it has", async () => {
  assert.deepEqual(await deliver({ [DELTA]: true }, { method: DELTA, params: [1] }), [1]);
  assert.equal(await deliver({ [COMPLETED]: true }, { method: COMPLETED, params: { turn: 1 } }).then((p) => p.turn), 1);
});

test("a path that is no JSON pointer is refused at once", () => {
  assert.throws(() => scripted({ relax: { [DELTA]: ["turn.id"] } }), /takes JSON pointers/);
});
