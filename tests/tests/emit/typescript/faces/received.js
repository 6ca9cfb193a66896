import assert from "node:assert/strict";
import { createClient } from "./generated/client.js";
import * as t from "./generated/index.js";

const old = { id: 1, body: "a", score: null };
const note = { id: 1, text: "a", tags: [], score: NaN, owner: null };
const lenient = { lenient: true };

// Only the path to what is filled in is copied, and no default is shared.
const whole = { ...note, score: 1 };
const { lists } = t.parseContainers({ lists: [[whole], [old]], by_id: {}, by_level: {}, pair: ["lo", [1, null]], short: [1] });
assert.equal(lists[0][0], whole);
assert.deepEqual(lists[1], [note]);
assert.notEqual(t.parseNote(old).tags, t.parseNote(old).tags);
assert.deepEqual(t.parseNote({ ...old, tags: undefined, text: undefined }), note);

// What cannot be known stays absent, and a client's own type is not filled in.
assert.deepEqual(t.parseFresh({}), {});
assert.deepEqual(t.parseSkipped({}), { list: [], flag: true });
assert.deepEqual(t.parseOptions({ patch: null, ratio: null, length: null }), { b: 7, c: 7, patch: null, length: null });
assert.deepEqual(t.parseOnlyWritten({ total: null }), { total: NaN, unit: null });
const query = { like: old };
assert.equal(t.parseQuery(query), query);

// serde would read both as the first variant, but the server cannot have meant that.
assert.deepEqual([{}, { error: "" }].map((reply) => t.parseReply(reply)), [{ data: null }, { error: "", code: null }]);

// A member or an entry called `__proto__` is data.
const inherited = t.parseInherited({});
assert.deepEqual(Object.keys(inherited).sort(), ["__proto__", "constructor", "toString"]);
assert.equal(Object.getPrototypeOf(inherited), Object.prototype);
const map = t.parseFlatMap(JSON.parse(`{"k": 1, "x": ${JSON.stringify(old)}, "__proto__": ${JSON.stringify(old)}}`));
assert.deepEqual(map, { key: 1, x: note, ["__proto__"]: note });

// A lenient reader leaves what it does not know as it is, and fills in around it.
for (const [parse, unknown] of [[t.parseInternal, { type: "New", m: 1 }], [t.parseExternal, { New: {} }], [t.parseOpen, { type: "New" }], [t.parseLevel, "New"]]) {
  assert.equal(parse(unknown, lenient), unknown);
}
assert.deepEqual(t.parseUntagged({ level: "New" }, lenient), { level: "New", n: 7 });
assert.deepEqual(t.parseFlatKeyed({ New: 1 }, lenient), { New: 1, key: 0 });
assert.deepEqual(t.parseFlatTagged({ k: 1, type: "New" }, lenient), { key: 1, type: "New" });
assert.deepEqual(t.parseNote({ ...old, more: 1 }, lenient), { ...note, more: 1 });
assert.deepEqual(t.parseCaught({ type: "New", more: 1 }, lenient), { type: "Unknown", more: 1 });
assert.deepEqual(t.parseServerNotification({ method: "changed", params: { type: "Old" } }).params, { type: "Inline", n: 7 });

// The client fills in results, errors, notifications and the server's requests, and sends NaN as serde does.
let receiver;
const sent = [];
const client = createClient((own) => ((receiver = own), { send: (text) => sent.push(JSON.parse(text)), close() {} }));
const say = (frame) => receiver.frame(JSON.stringify(frame));
const [found, notes, changed] = [client.request("find", {}), client.request("put", note), client.waitFor("changed")];
const reviewed = new Promise((resolve) => client.handle("review", (params) => (resolve(params), params)));
say({ id: 1, result: old });
say({ id: 2, result: [old] });
say({ method: "changed", params: { type: "Boxed", ...old } });
say({ id: "r", method: "review", params: old });
assert.deepEqual(await Promise.all([found, notes, changed, reviewed]), [note, [note], { type: "Wrapped", ...note }, note]);
await new Promise(setImmediate);
assert.deepEqual([sent[1].params, sent[2].result], Array(2).fill({ ...note, score: null }));
const failing = client.request("put", note);
say({ id: 3, error: { code: 409, message: "it has changed", data: old } });
await assert.rejects(failing, { data: note });
await client.close();
console.log("done");
