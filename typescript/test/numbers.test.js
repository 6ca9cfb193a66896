// Integers beyond 2^53 in a protocol that marks none as a bigint.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { generate, scratch } from "./support/project.js";

const LONG = 9007199254740993n;
const object = (properties) => ({ type: "object", properties });
const [number, anything] = [{ type: "number" }, {}];
const tagged = (kind, value) => ({ ...object({ kind: { const: kind }, value }), required: ["kind"] });
const value = object({
  anything,
  float: number,
  integer: { type: "integer" },
  rows: { type: "array", items: object({ float: number, anything }) },
  pair: { type: "array", items: [number, anything] },
  floats: { type: "object", additionalProperties: number },
  mixed: { type: "array", items: { oneOf: [tagged("float", number), tagged("anything", anything)] } },
  untagged: { anyOf: [object({ a: { type: "string" }, b: number }), object({ a: { type: "boolean" }, b: number })] },
  either: { anyOf: [object({ a: number }), object({ b: { type: "string" } })] },
  notNumber: { not: number },
  hasNumber: { type: "array", contains: number },
  unique: { type: "array", uniqueItems: true },
  code: { enum: [1, 2] },
  integerOrFloat: { anyOf: [{ type: "integer" }, number] },
  exclusive: { oneOf: [object({ integer: { type: "integer" } }), { type: "string" }] },
});
const method = {
  name: "echo",
  paramStructure: "by-name",
  params: [{ name: "value", required: true, schema: value }],
  result: { name: "value", schema: value },
};
const source = { openrpc: "1.2.6", info: { title: "Echo", version: "1" }, methods: [method] };
const project = generate(join(scratch({ "echo.json": source }), "echo.json"));
const { createClient } = await project.load("client.js");
const { createServer, memory } = await project.load("server.js");
const { parseEchoResult, readJson } = await project.load("index.js");

function connect(t, handler) {
  const [near, far] = memory();
  createServer(far).handle("echo", handler);
  const client = createClient(near);
  t.after(() => client.close());
  return (sent) => client.request("echo", { value: sent });
}

test("an untyped value keeps its digits there and back, and a float becomes a number", async (t) => {
  const echo = connect(t, (params) => params.value);
  const row = (float) => ({ float, anything: [LONG] });
  const all = (float) => ({
    anything: { id: -LONG, small: 1 },
    undeclared: LONG,
    float,
    rows: Array.from({ length: 1000 }, () => row(float)),
    pair: [float, LONG],
    floats: { "a/b": float, c: float },
  });
  assert.deepEqual(await echo(all(10n ** 20n)), all(1e20));
});

test("an integer that is typed as a number is still rejected, on either side", async (t) => {
  await assert.rejects(connect(t, () => ({}))({ integer: LONG }), { code: -32602, message: /bigint/ });
  await assert.rejects(connect(t, () => ({ integer: LONG }))({}), { path: "/integer", message: /bigint/ });
  await assert.rejects(connect(t, () => ({}))({ exclusive: { integer: LONG } }), { message: /bigint/ });
});

test("only floats are rounded, however many there are", async (t) => {
  const all = (float) => ({
    anything: LONG,
    floats: Object.fromEntries(Array.from({ length: 1000 }, (_, key) => [key || "__proto__", float])),
    mixed: Array.from({ length: 1000 }, (_, at) => (at % 2 ? { kind: "float", value: float } : { kind: "anything", value: LONG })),
  });
  assert.deepEqual(await connect(t, (params) => params.value)(all(10n ** 20n)), all(1e20));
});

test("a long float does not change which variant fits", async (t) => {
  const all = (float) => ({ untagged: { a: true, b: float }, either: { a: LONG, b: "" } });
  assert.deepEqual(await connect(t, (params) => params.value)(all(10n ** 20n)), all(1e20));
});

test("a long integer counts as a number in `not`, `contains`, `uniqueItems` and an enum", async (t) => {
  const echo = connect(t, (params) => params.value);
  assert.deepEqual(await echo({ hasNumber: [LONG] }), { hasNumber: [LONG] });
  await assert.rejects(echo({ notNumber: LONG }), { code: -32602 });
  await assert.rejects(echo({ unique: [10n ** 21n, 1e21] }), { code: -32602 });
  assert.deepEqual(await connect(t, () => ({ code: 3 }))({}), { code: 3 });
  await assert.rejects(connect(t, () => ({ code: LONG }))({}), { path: "/code" });
});

test("where an integer or a float may stand, a huge float is one, and a long integer is not", async (t) => {
  const echo = connect(t, (params) => params.value);
  assert.deepEqual(await echo({ integerOrFloat: 6.02e23 }), { integerOrFloat: 6.02e23 });
  await assert.rejects(echo({ integerOrFloat: LONG }), { message: /bigint/ });
});

test("a parser makes a number of a long float, in a copy", () => {
  const read = readJson(`{"float": 100000000000000000000, "anything": ${LONG}}`);
  assert.deepEqual(parseEchoResult(read), { float: 1e20, anything: LONG });
  assert.deepEqual(parseEchoResult["~standard"].validate(read), { value: { float: 1e20, anything: LONG } });
  assert.equal(read.float, 10n ** 20n);
  assert.throws(() => parseEchoResult({ float: 10n ** 400n }), { path: "/float" });
});

test("a long integer is found at every offset", () => {
  for (let offset = 0; offset < 40; offset++) {
    for (const before of ["", "0,", "123456789012345,", '"1234567890123456",', "0.1234567890123456,"]) {
      assert.equal(readJson(`${" ".repeat(offset)}[${before}${LONG}]`).at(-1), LONG);
    }
    assert.equal(readJson(" ".repeat(offset) + -LONG), -LONG);
  }
});
