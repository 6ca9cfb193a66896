// Clients generated from small protocols that have what the bundled ones lack.

import assert from "node:assert/strict";
import { test } from "node:test";
import { generate } from "./support/project.js";
import { scripted } from "./support/scripted.js";

const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });
const text = { type: "string" };
const ref = (name) => ({ $ref: `#/definitions/${name}` });
const HOSTILE = ['"`${0}*/\u2028', "__proto__"];

/** A schema in the manner of MCP, in which `cancel` takes back a request of either side. */
function protocol(cancel, member) {
  const message = (method, params, isRequired = true) =>
    object(
      { method: { const: method, ...text }, ...(params && { params }) },
      params && isRequired ? ["method", "params"] : ["method"],
    );
  const union = (...names) => ({ anyOf: names.map(ref) });
  const definitions = {
    ClientRequest: union("ListRequest", "VagueRequest"),
    ServerRequest: union("ListRequest", "VagueRequest"),
    ClientNotification: union("Cancel", "Bare"),
    ServerNotification: union("Cancel", "Bare", "Hostile0", "Hostile1"),
    ListRequest: message("list", object({ cursor: text }, []), false),
    ListResult: object({ names: { type: "array", items: text } }),
    VagueRequest: message("vague", object({ hint: text })),
    Cancel: message(cancel, object({ [member]: { type: ["string", "integer"] } })),
    Bare: message("bare"),
    Hostile0: message(HOSTILE[0], object({ n: text })),
    Hostile1: message(HOSTILE[1], object({ n: text })),
    ClientResult: object({}),
    ServerResult: object({}),
  };
  return { definitions };
}

const typeTest = `
  import type { Client } from "./protocol/client.js";
  export async function compiles(client: Client): Promise<string[]> {
    // @ts-expect-error a result that the source leaves open is unknown
    (await client.request("vague", { hint: "" })).anything;
    // @ts-expect-error optional params are still typed
    await client.request("list", { cursor: 1 });
    await client.request("list", undefined, { timeoutMs: 1 });
    client.on("__proto__", ({ n }) => n.length);
    return (await client.request("list")).names;
  }
`;

async function clientOf(cancel, member, options) {
  const files = { "schema.json": protocol(cancel, member), "types.ts": typeTest };
  const { createClient } = await generate("schema.json", files, options).load("client.js");
  return scripted({}, createClient);
}

test("optional params, open results and odd names work, with Node's types and no DOM", async () => {
  const { client, say, sent, faults } = await clientOf("unrelated", "requestId", {
    lib: ["es2022"],
    types: ["node"],
  });
  const calls = [client.request("list"), client.request("vague", { hint: "" })];
  await say({ id: 1, result: { names: [] } }, { id: 2, result: 5 });
  assert.deepEqual(await Promise.all(calls), [{ names: [] }, 5]);
  assert.deepEqual(sent[0], { jsonrpc: "2.0", id: 1, method: "list" });

  const heard = [];
  client.handle("list", (params) => void heard.push(params));
  for (const method of ["bare", ...HOSTILE]) client.on(method, (params) => heard.push(params));
  await say(
    { id: 1, method: "list" },
    { id: 2, method: "list", params: null },
    { method: "bare", params: {} },
  );
  await say(...HOSTILE.map((method) => ({ method, params: { n: method } })));
  assert.deepEqual(heard, [undefined, undefined, undefined, ...HOSTILE.map((n) => ({ n }))]);
  assert.deepEqual(faults, []);
});

const conventions = [
  ["notifications/cancelled", "requestId", []],
  ["$/cancel_request", "requestId", [-32800]],
  ["$/cancelRequest", "id", [-32800]],
];

for (const [method, member, replyCodes] of conventions) {
  test(`\`${method}\` takes requests back, both ways`, async () => {
    const { client, say, sent } = await clientOf(method, member);
    await assert.rejects(client.request("list", {}, { timeoutMs: 0 }), { name: "TimeoutError" });
    assert.deepEqual(sent.splice(0)[1], { jsonrpc: "2.0", method, params: { [member]: 1 } });

    const signals = [];
    client.handle("list", (_, { signal }) => new Promise(() => signals.push(signal)));
    await say({ id: "a", method: "list" }, { method, params: { [member]: "a" } });
    assert.ok(signals[0].aborted);
    assert.deepEqual(
      sent.map(({ error }) => error.code),
      replyCodes,
    );
  });
}
