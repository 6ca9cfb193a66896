import assert from "node:assert/strict";
import { test } from "node:test";
import { bankClient } from "./support/bank.js";
import { generate } from "./support/project.js";
import { scripted } from "./support/scripted.js";

const types = `
  import { declaredError, isErrorOf, RpcError, type Client, type ErrorOf } from "./protocol/client.js";

  export function narrows(error: unknown): unknown {
    if (isErrorOf(error, "pay", "Overdrawn")) return error.data.missing satisfies number;
    if (isErrorOf(error, "pay")) {
      if (error.code === 503) return error.data satisfies number | null;
      // @ts-expect-error two errors share this code
      if (error.code === 409) void error.data.by;
      if (error.kind === "Frozen") return error.data.by satisfies "owner" | "court";
      // @ts-expect-error an example is no type
      if (error.kind === "Other") return error.data.length;
      // @ts-expect-error the method has no such code
      if (error.code === 4001) return error.message;
    }
    if (isErrorOf(error) && error.method === "watchBalance") return error.kind satisfies "NoAccount";
    // @ts-expect-error another method declares that error
    isErrorOf(error, "watchBalance", "Frozen");
    // @ts-expect-error it declares no errors
    isErrorOf(error, "unwatchBalance");
    return error instanceof RpcError && !isErrorOf(error, "pay") && error.code === 1;
  }

  export function isExhaustive(error: ErrorOf<"pay">): number {
    switch (error.code) {
      case 409:
        return error.kind === "Overdrawn" ? error.data.missing : error.data.by.length;
      case 404:
      case 503:
      case -32000:
        return 0;
    }
  }

  export function throws(client: Client): void {
    client.handle("confirm", () => {
      throw declaredError("confirm", "OverLimit", { limit: 5 });
    });
    declaredError("confirm", "Declined");
    // @ts-expect-error its data is required
    declaredError("confirm", "OverLimit");
    // @ts-expect-error its data is typed
    declaredError("confirm", "OverLimit", { limit: "5" });
    // @ts-expect-error another method declares that error
    declaredError("confirm", "NoAccount");
  }
`;

const bank = await bankClient({ "types.ts": types });
const payment = { account: "a", amount: 1 };

/** What a call rejects with if the server replies with this error. */
async function thrown({ createClient, RpcError }, method, [code, message, data]) {
  const { client, say } = scripted({}, createClient);
  const call = client.request(method, payment).catch((error) => error);
  await say({ id: 1, error: { code, message, data } });
  const error = await call;
  assert.ok(error instanceof RpcError);
  assert.deepEqual([error.name, error.code, error.message, error.data ?? null], ["RpcError", code, message, data ?? null]);
  return error;
}

async function assertKinds(module, method, cases) {
  for (const [kind, ...reply] of cases) {
    const error = await thrown(module, method, reply);
    assert.deepEqual([error.kind, module.isErrorOf(error, method)], [kind, kind !== undefined], String(reply));
  }
}

test("a reply narrows if its code is declared and its data fits", () =>
  assertKinds(bank, "pay", [
    ["NoAccount", 404, "no such account"],
    ["NoAccount", 404, "other words", "data that a newer server adds"],
    ["Overdrawn", 409, "not enough money", { missing: 3, newer: true }],
    ["Overdrawn", 409, "other words", { missing: 3 }],
    ["Frozen", 409, "other words", { by: "a newer value" }],
    ["Frozen", 409, "the account is frozen: call us", { by: "court", missing: 3 }],
    ["Busy", 503, "try again", 5],
    ["Busy", 503, "try again"],
    ["Other", -32000, "something else", { unlike: "the example" }],
    ["Other", -32000, "something else"],
    [undefined, 409, "not enough money", { missing: "3" }],
    [undefined, 409, "not enough money", { by: "court" }],
    [undefined, 409, "not enough money"],
    [undefined, 409, "other words", { by: "court", missing: 3 }],
    [undefined, 503, "try again", -1],
    [undefined, 4001, "the user declined"],
  ]));

test("an error narrows only for the method that was called, and for its own kind", async () => {
  const error = await thrown(bank, "watchBalance", [404, "no such account"]);
  const asked = [[], ["watchBalance"], ["watchBalance", "NoAccount"], ["watchBalance", "Frozen"], ["pay"]];
  assert.deepEqual(
    asked.map((rest) => bank.isErrorOf(error, ...rest)),
    [true, true, true, false, false],
  );
  await assertKinds(bank, "unwatchBalance", [[undefined, 404, "no such account"]]);
  assert.ok(![null, { ...error }, new bank.RpcError(404, "no such account")].some((e) => bank.isErrorOf(e)));
});

test("the reason of a signal is not taken for a reply", async () => {
  const [controller, reason] = [new AbortController(), new bank.RpcError(404, "no such account")];
  const call = scripted({}, bank.createClient).client.request("pay", payment, { signal: controller.signal });
  controller.abort(reason);
  await assert.rejects(call, (error) => error === reason);
});

test("a handler answers with a declared error", async () => {
  const { client, say, sent, faults } = scripted({}, bank.createClient);
  const errors = [["Declined"], ["OverLimit", { limit: 5 }, "at most 5"]];
  client.handle("confirm", () => Promise.reject(bank.declaredError("confirm", ...errors.shift())));
  await say(...[1, 2].map((id) => ({ id, method: "confirm", params: payment })));
  assert.deepEqual(
    sent.map(({ error }) => error),
    [
      { code: 4001, message: "the user declined" },
      { code: 4002, message: "at most 5", data: { limit: 5 } },
    ],
  );
  assert.deepEqual(faults, []);
});

test("OpenRPC errors that share a code are told apart by their messages and tags", async () => {
  const tagged = (tag) => ({ type: "object", properties: { tag: { enum: [tag, "?"] } }, required: ["tag"] });
  const errors = [
    { code: 1, message: "Invalid symbol '${symbol}': too long." },
    { code: 1, message: "Invalid address. Check it." },
    { code: 2, message: "A", data: tagged("a") },
    { code: 2, message: "B", data: tagged("b") },
    { code: 2, message: "C" },
    { $ref: "#/components/errors/__proto__" },
  ];
  const components = { errors: { ["__proto__"]: { code: 3, message: '*/"`${0}\u2028' } } };
  const methods = [{ name: "add", params: [], result: { name: "r", schema: true }, errors }];
  const files = { "api.json": { openrpc: "1.3.2", methods, components } };
  await assertKinds(await generate("api.json", files, { noUnusedLocals: true }).load("client.js"), "add", [
    ["InvalidSymbolTooLong", 1, "Invalid symbol 'ABC': too long."],
    ["InvalidAddress", 1, "Invalid address. Check it."],
    [undefined, 1, "Invalid params"],
    ["B", 2, "other words", { tag: "b" }],
    ["C", 2, "other words"],
    [undefined, 2, "other words", { tag: 5 }],
    ["__proto__", 3, ""],
  ]);
});
