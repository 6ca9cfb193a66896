import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as t from "./generated/index.js";

const text = readFileSync("entry.json", "utf8");
const read = t.readJson(text);
const entry = t.parseEntry(read);
const id = 9007199254740993n;
assert.deepEqual(entry, {
  id,
  count: 7,
  parent: -(2n ** 63n),
  links: [1n, 2n ** 64n - 1n],
  seen: [id - 1n, id],
  totals: { [id]: 2n ** 63n - 1n },
  pair: [2, 3n],
  huge: [2n ** 128n - 1n, -(2n ** 127n)],
  limit: 5n,
  offset: id,
  bounded: id,
  amounts: [2n ** 63n - 1n, 1n, 0.5, "1"],
  events: [
    { type: "Moved", to: id },
    { type: "Counted", to: 4 },
  ],
  ratio: 0.25,
  text: `\\" ${id} "bigint:1`,
  extra: { long: id, short: 1 },
  plain: { id: 1, limit: 2 },
});
assert.equal(t.writeJson(entry), text);
assert.deepEqual(read, t.readJson(text), "a parser leaves its argument as it is");
assert.equal(t.parseEntry(entry), entry);
assert.deepEqual(t.parseEntry["~standard"].validate(read), { value: entry });

const changed = (members, options) => t.parseEntry({ ...entry, ...members }, options);

// Defaults and aliases.
assert.equal(changed({ limit: undefined }).limit, 2n ** 64n - 1n);
assert.equal(changed({ offset: undefined }).offset, 0n);
assert.equal(changed({ limit: undefined, cap: 3 }).limit, 3n);
assert.deepEqual(t.parsePlain({ id: 1 }), { id: 1 });

// A float stays one, however it was written.
assert.equal(changed(t.readJson('{"ratio": 100000000000000000000}')).ratio, 1e20);
assert.deepEqual(changed(t.readJson('{"amounts": [1e18, 100000000000000000000]}')).amounts, [1e18, 1e20]);

// What only the client sends is converted, but not filled in.
assert.deepEqual(t.parseReminder({ at: 1 }), { at: 1n });
const frame = t.readJson(`{"id": 1, "method": "remind", "params": {"at": ${id}}}`);
assert.deepEqual(t.parseClientRequest(frame), { id: 1, method: "remind", params: { at: id } });

// Lenient mode converts what it knows.
const events = [{ type: "New", to: 1 }, { type: "Moved", to: 1 }];
assert.deepEqual(changed({ events }, { lenient: true }).events, [events[0], { type: "Moved", to: 1n }]);

for (const [members, message] of [
  [{ id: 2n ** 64n }, /at \/id: expected an integer \(uint64\), found 18446744073709551616$/],
  [{ id: -1 }, /at \/id: expected an integer \(uint64\), found -1$/],
  [{ id: 0.5 }, /at \/id: /],
  [{ id: "1" }, /at \/id: /],
  [{ id: 2 ** 53 }, /at \/id: .*read the text with `readJson`$/],
  [{ bounded: id + 1n }, /at \/bounded: /],
  [{ bounded: 0n }, /at \/bounded: /],
  [{ huge: [2n ** 128n, 0] }, /at \/huge\/0: /],
  [{ huge: [0, 2n ** 127n] }, /at \/huge\/1: /],
  [{ count: 1n }, /at \/count: expected an integer \(uint32\), found a bigint$/],
  [{ plain: { id: 1n } }, /at \/plain\/id: expected an integer \(uint64\), found a bigint$/],
  [{ plain: { id } }, /at \/plain\/id: .*found 9007199254740993; .*`#\[wire\(bigint\)\]`/],
  [{ events: [{ type: "Counted", to: id }] }, /at \/events\/0\/to: .*`#\[wire\(bigint\)\]`/],
]) {
  for (const lenient of [false, true]) assert.throws(() => changed(members, { lenient }), { message });
}

// A guard says what the schema says, of either reading.
for (const value of [read, entry, JSON.parse(text)]) assert(t.isEntry(value));
console.log("done");
