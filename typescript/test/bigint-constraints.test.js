// A `bigint` whose constraints stand in another subschema, which has no mark.

import assert from "node:assert/strict";
import { test } from "node:test";
import { generate } from "./support/project.js";

const LONG = 9007199254740993n;
const bigint = { type: "integer", "x-bigint": true };
const amount = (schema) => ({ properties: { amount: schema } });
const base = { type: "object", required: ["amount"], ...amount(bigint) };
const to = (name) => ({ $ref: `#/$defs/${name}` });

/** Each has a schema, the amounts that it accepts, and those that it rejects. */
const cases = {
  AllOf: [{ allOf: [to("Base"), amount({ minimum: 1 })] }, [5n, LONG], [0n, -LONG]],
  Reversed: [{ allOf: [amount({ type: "number", minimum: 1 }), to("Base")] }, [5n, LONG], [0n]],
  Named: [{ allOf: [to("Base"), to("Positive")] }, [5n, LONG], [0n]],
  AnyOf: [{ ...base, anyOf: [amount({ type: "integer", minimum: 1 }), { required: ["note"] }] }, [5n, LONG], [0n]],
  // oxlint-disable-next-line unicorn/no-thenable -- the keyword of JSON Schema
  Then: [{ ...base, if: amount({ minimum: 1000 }), then: { required: ["approval"] } }, [5n, -LONG], [5000n, LONG]],
  Else: [{ ...base, if: amount({ maximum: 1000 }), else: { required: ["approval"] } }, [5n, -LONG], [5000n, LONG]],
  Not: [{ ...base, not: amount({ enum: [0, 1] }) }, [5n, LONG], [0n, 1n]],
  Listed: [{ allOf: [to("Base"), amount({ enum: [0, 7] })] }, [0n, 7n], [5n, LONG]],
};
const $defs = {
  ...Object.fromEntries(Object.entries(cases).map(([name, [schema]]) => [name, schema])),
  Base: base,
  Positive: { type: "object", ...amount({ type: "number", minimum: 1 }) },
  Amounts: { type: "array", items: bigint, contains: { minimum: 1 } },
};
const sums = Object.keys(cases).map((name) => `export const of${name} = (v: unknown) => p.parse${name}(v).amount + 1n;`);
const main = `import * as p from "./protocol/index.js";\n${sums.join("\n")}`;
const types = await generate("schema.json", { "schema.json": { $defs }, "main.ts": main }).load("index.js");

for (const [name, [, accepted, rejected]] of Object.entries(cases)) {
  test(`${name}: the constraint holds, and the amount stays a bigint`, () => {
    const [parse, guard] = [types[`parse${name}`], types[`is${name}`]];
    const forms = (amount) => [{ amount }, types.readJson(`{"amount": ${amount}}`)];
    for (const amount of accepted) {
      for (const value of forms(amount)) assert.deepEqual([guard(value), parse(value)], [true, { amount }]);
    }
    for (const value of rejected.flatMap(forms)) {
      assert.equal(guard(value), false);
      assert.throws(() => parse(value), { name: "MismatchError" });
    }
  });
}

test("a constraint on items holds too", () => {
  assert.deepEqual(types.parseAmounts([0, LONG]), [0n, LONG]);
  assert.equal(types.isAmounts([0n, -LONG]), false);
});

test("a named constraint keeps its floats for its other users", () => {
  assert.deepEqual(types.parsePositive({ amount: 10n ** 20n }), { amount: 1e20 });
});
