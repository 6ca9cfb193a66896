// Integers beyond 2^53 in a protocol that marks none as a bigint.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { generate, scratch } from "./support/project.js";

const LONG = 9007199254740993n;
const object = (properties) => ({ type: "object", properties });
const [number, anything] = [{ type: "number" }, {}];
const value = object({
  anything,
  float: number,
  integer: { type: "integer" },
  rows: { type: "array", items: object({ float: number, anything }) },
  pair: { type: "array", items: [number, anything] },
  floats: { type: "object", additionalProperties: number },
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
const { readJson } = await project.load("index.js");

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
});

test("a map with many long floats is accepted", async (t) => {
  const floats = (float) => Object.fromEntries(Array.from({ length: 1000 }, (_, key) => [key, float]));
  const echo = connect(t, (params) => params.value);
  assert.deepEqual(await echo({ floats: floats(10n ** 20n) }), { floats: floats(1e20) });
});

test("a long integer is found at every offset", () => {
  for (let offset = 0; offset < 40; offset++) {
    for (const before of ["", "0,", "123456789012345,", '"1234567890123456",', "0.1234567890123456,"]) {
      assert.equal(readJson(`${" ".repeat(offset)}[${before}${LONG}]`).at(-1), LONG);
    }
    assert.equal(readJson(" ".repeat(offset) + -LONG), -LONG);
  }
});
