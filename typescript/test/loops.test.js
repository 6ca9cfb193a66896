import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { createClient } from "wiredrift-protocol/app-server/client";
import { childProcess } from "wiredrift-protocol/app-server/node";
import { signal } from "./support/http.js";
import { pair } from "./support/pair.js";
import { delta, DELTA, scripted } from "./support/scripted.js";

const RESOLVED = { method: "serverRequest/resolved", params: { threadId: "thread", requestId: 1 } };
const many = (count) => Array.from({ length: count }, (_, index) => delta(String(index)));

async function drain(loop, each = () => {}) {
  const items = [];
  try {
    for await (const item of loop) await each(items.push(item));
  } catch (error) {
    return { items, error };
  }
  return { items };
}

/** A real process that writes `count` deltas as fast as its pipe takes them, and exits. */
function flood(count) {
  const program = `
    const line = (index) => ${JSON.stringify(JSON.stringify(delta("#")))}.replace("#", index) + "\\n";
    require("stream").Readable.from((function* () { for (let i = 0; i < ${count}; i++) yield line(i); })())
      .pipe(process.stdout);`;
  return childProcess(process.execPath, ["-e", program]);
}

test("a loop gets what came since it was made, in order, and ends after `close`", async () => {
  const { client, say } = scripted();
  const loops = [client.notifications(DELTA), client.notifications([RESOLVED.method, DELTA]), client.notifications()];
  await say(delta("a"), RESOLVED, { method: "unknown" }, delta("b"));
  await client.close();
  const [one, two, all] = await Promise.all(loops.map((loop) => drain(loop)));
  assert.deepEqual(one, { items: [delta("a").params, delta("b").params] });
  assert.deepEqual(two, { items: [delta("a"), RESOLVED, delta("b")] });
  assert.deepEqual(all, two);
});

test("a loop throws for a lost connection, an invalid notification or its signal", async () => {
  const { client, say, receiver } = scripted();
  const controller = new AbortController();
  const aborted = client.notifications(DELTA, controller);
  const [invalid, lost] = [client.notifications(DELTA), client.notifications(RESOLVED.method)];
  await say(delta("a"), RESOLVED);
  controller.abort();
  await say(delta(1), delta("b"));
  receiver.closed("gone");
  const outcomes = await Promise.all([aborted, invalid, lost].map((loop) => drain(loop)));
  assert.deepEqual(
    outcomes.map(({ items, error }) => `${items.length} ${error.name}`),
    ["0 AbortError", "1 InvalidPayloadError", "1 ClosedError"],
  );
});

test("a slow loop slows a real process, and loses nothing when that exits", async () => {
  // All of it is ten times the bound.
  const client = createClient(flood(50_000), { maxBacklogBytes: 2_000_000 });
  const { items, error } = await drain(client.notifications(DELTA), () => setImmediate());
  assert.match(error.message, /exited with status 0/);
  assert.deepEqual(items.map((item) => item.delta), many(50_000).map(({ params }) => params.delta));
});

test("a slow async listener slows a real process", async () => {
  const client = createClient(flood(50_000), { maxBacklogBytes: 2_000_000 });
  let [done, last] = [0, Promise.resolve()];
  client.on(DELTA, () => (last = last.then(() => setImmediate()).then(() => done++)));
  assert.match((await client.closed).message, /exited with status 0/);
  await last;
  assert.equal(done, 50_000);
});

test("where the link cannot pause, a loop fails alone at the bound, and listeners end the connection", async () => {
  const { client, say } = scripted({ maxBacklogBytes: 10_000 });
  const loop = client.notifications(DELTA);
  await say(...many(100));
  const { items, error } = await drain(loop);
  assert.match(error.message, /fell too far behind \(maxBacklogBytes\)/);
  assert.ok(items.length > 20 && items.length < 40 && items.every((item, index) => item.delta === String(index)));
  assert.equal(client.state, "open");

  client.on(DELTA, () => new Promise(() => {}));
  await say(...many(100));
  assert.match((await client.closed).message, /async listeners fell too far behind/);
});

test("a paused link goes on for a reader's own call, and for one that stands still", async (t) => {
  t.mock.timers.enable({ apis: ["setInterval"] });
  const { client, server } = pair(t);
  server.handleUntyped("echo", (params) => params);
  const [loop, resolved] = [client.notifications(DELTA), signal()];
  const send = async () => {
    for (const { params } of many(5000)) server.notify(DELTA, params);
    await setImmediate();
  };
  await send();
  await loop.next();
  assert.deepEqual(await client.requestUntyped("echo", [1]), [1]);

  let hasCome = false;
  client.on(RESOLVED.method, () => resolved.resolve((hasCome = true)));
  await send();
  server.notify(RESOLVED.method, RESOLVED.params);
  for (let turn = 0; turn < 5; turn++) await setImmediate();
  assert.equal(hasCome, false);
  t.mock.timers.tick(2000);
  await resolved;
});
