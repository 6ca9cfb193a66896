// The examples and signatures in the manual's pages about the client and the server.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { BANK } from "./support/bank.js";
import { buildProgram, PACKAGE, REPOSITORY, run, scratch, tsc } from "./support/project.js";

const manual = ["docs/typescript-client.md", "docs/typescript-server.md", "docs/http.md"]
  .map((page) => readFileSync(join(REPOSITORY, page), "utf8").replaceAll("\r", ""))
  .join("");

/** A module that compiles only if each declaration in a `ts signatures` block equals the generated one. */
function signatureChecks() {
  const shown = [...manual.matchAll(/```ts signatures\n([^]*?)```/g)].map(([, code]) => code).join("");
  const declarations = [...shown.matchAll(/^(function|interface|type) (\w+)(<.*?>)?/gm)];
  assert.ok(declarations.some(([, , name]) => name === "Transport"));
  const checks = declarations.map(([, kind, name, parameters = ""]) => {
    const [prefix, literals] = [kind === "function" ? "typeof " : "", parameters.replace(/\w+/g, '"$&"')];
    return `true satisfies Same<${prefix}${name}${literals}, ${prefix}real.${name}${literals}>;`;
  });
  return `
    import type * as real from "./real.js";
    import type { Client, ClosedError, ReadableLike, Server, ServerOptions, WebSocketLike, WritableLike } from "./real.js";
    type MethodName = keyof NonNullable<real.ClientOptions["relax"]>;

    // Assignability alone would overlook an optional field or parameter that one side lacks.
    type Mutual<A, B> = [A, B] extends [B, A] ? true : false;
    type Call<T, Key> = T extends (...args: infer Args) => unknown ? [Key, Args, Args["length"]] : never;
    type Methods<T> = { [Key in keyof T]-?: Call<T[Key], Key> }[keyof T];
    type Same<A, B> = Mutual<[A, keyof A, Call<A, ""> | Methods<A>], [B, keyof B, Call<B, ""> | Methods<B>]>;

    ${shown.replaceAll(/^function /gm, "declare function ")}
    ${checks.join("\n")}`;
}

const everyExport = `
  export * from "./generated/client.js";
  export * from "./generated/node.js";
  export { createServer, fetchHandler } from "./generated/server.js";
  export type { FetchOptions, Server, ServerOptions, SubscriptionHandler } from "./generated/server.js";`;

test("each signature is that of the generated code, and each example prints what the manual says", () => {
  const examples = [...manual.matchAll(/```ts\n([^]*?)```(?:\s*```text\n([^]*?)```)?/g)];
  assert.ok(examples.length > 0);
  // An example that others import has its file's name in its first line.
  const stems = examples.map(([, code], index) => /^\/\/ (\w+)\.ts/.exec(code)?.[1] ?? `example${index}`);
  const cwd = scratch({
    "package.json": { type: "module" },
    "real.ts": everyExport,
    "signatures.ts": signatureChecks(),
    ...Object.fromEntries(examples.map(([, code], index) => [`${stems[index]}.ts`, code])),
  });
  symlinkSync(join(PACKAGE, "node_modules"), join(cwd, "node_modules"));
  copyFileSync(join(PACKAGE, "test/support/bank-server.js"), join(cwd, "bank-server.js"));
  const wiredrift = buildProgram("wiredrift");
  run(wiredrift, ["generate", BANK, "--typescript", "generated"], { cwd });
  run(wiredrift, ["generate", join(REPOSITORY, "schema/app-server"), "--typescript", "agent"], { cwd });
  tsc(cwd, { types: ["node"] });

  const folders = ["wiredrift-host", "zsh-sidecar"].map((name) => dirname(buildProgram(name)));
  const env = { ...process.env, PATH: [...folders, process.env.PATH].join(delimiter) };
  for (const [index, [, , printed = ""]] of examples.entries()) {
    assert.equal(run("node", [`${stems[index]}.js`], { cwd, env }), printed);
  }
});
