import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { readJson, writeJson } from "./generated/index.js";

const long = 9007199254740993n;
assert.equal(readJson(` -${long} `), -long);
assert.equal(readJson("9007199254740991"), Number.MAX_SAFE_INTEGER);
assert.deepEqual(readJson(`[${long}.5, 0.${long}, ${long}e0]`), JSON.parse(`[${long}.5, 0.${long}, ${long}e0]`));
assert.deepEqual(readJson(`{"a": ${long}, "a": "1", "b": "1", "b": ${long}}`), { a: "1", b: long });
assert.equal(readJson("9".repeat(1_000_000)), Infinity);
assert.throws(() => readJson(`[0${long}]`), SyntaxError);
assert.equal(readJson(`["${'\\"'.repeat(10_000_000)}", ${long}]`)[1], long);
assert(Array.isArray(readJson(`${"[".repeat(100_000)}${long}${"]".repeat(100_000)}`)));

const plain = { date: new Date(0), gone: undefined, list: [undefined, NaN], text: "bigint:1" };
assert.equal(writeJson(plain), JSON.stringify(plain));
assert.equal(writeJson({ "bigint:2": long, 'a"bigint:3': 1n }), `{"bigint:2":${long},"a\\"bigint:3":1}`);
BigInt.prototype.toJSON = function () {
  return this.toString();
};
assert.equal(writeJson(long), `${long}`);

console.log(`[${readJson(readFileSync("values.json", "utf8")).map(writeJson)}]`);
