// The packed tarball in a stranger's project, and the manual's examples run from there.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { BANK } from "./support/bank.js";
import { buildProgram, PACKAGE, REPOSITORY, run, scratch, tsc } from "./support/project.js";

// `npm test` has just built dist/, and other tests are reading it.
const packed = scratch();
const [{ filename }] = Object.values(
  JSON.parse(
    run("npm", ["pack", "--json", "--ignore-scripts", "--pack-destination", packed], { cwd: PACKAGE }),
  ),
);

function installed(files) {
  const cwd = scratch({ "package.json": { type: "module" }, ...files });
  run("npm", ["install", "--offline", join(packed, filename)], { cwd });
  return cwd;
}

const { name, exports } = JSON.parse(readFileSync(join(PACKAGE, "package.json")));
const everyEntry = Object.keys(exports).map(
  (path, index) => `export * as entry${index} from "${name}${path.slice(1)}";`,
);
const consumer = `
  ${everyEntry.join("\n")}
  import { isServerNotification, type v2 } from "wiredrift-protocol";
  import { createClient } from "wiredrift-protocol/app-server/client";

  const client = createClient((receiver) => ({
    send: () => queueMicrotask(() => receiver.frame('{"id":1,"result":{}}')),
    close() {},
  }));
  const result: v2.TurnInterruptResponse = await client.request("turn/interrupt", { threadId: "a", turnId: "b" });
  // @ts-expect-error the declarations are really read
  () => client.request("turn/interrupt", {});
  console.log(result, isServerNotification({}));
`;

for (const [moduleResolution, module] of [
  ["nodenext", "nodenext"],
  ["bundler", "esnext"],
]) {
  test(`the package compiles and runs under ${moduleResolution} resolution, without Node's types`, () => {
    const cwd = installed({ "main.ts": consumer });
    tsc(cwd, { module, moduleResolution });
    assert.equal(run("node", ["main.js"], { cwd }), "{} false\n");
  });
}

test("a browser bundle has no trace of child processes, and one of guards has no client", async () => {
  const resolveDir = installed();
  const bundle = async (contents) => {
    const options = { stdin: { contents, resolveDir }, bundle: true, platform: "browser", write: false };
    return (await build(options)).outputFiles[0].text;
  };
  const client = await bundle('export * from "wiredrift-protocol/app-server/client"');
  assert.match(client, /WebSocket/);
  assert.doesNotMatch(client, /child.process|node:/);
  assert.doesNotMatch(await bundle('export * from "wiredrift-protocol"'), /WebSocket/);
});

test("each example in the manual compiles, and prints what the manual says", () => {
  const pages = ["docs/typescript-client.md", "docs/typescript-server.md", "docs/http.md"];
  const manual = pages.map((page) => readFileSync(join(REPOSITORY, page), "utf8")).join("");
  const examples = [...manual.matchAll(/```ts\r?\n([^]*?)```(?:\s*```text\r?\n([^]*?)```)?/g)];
  assert.ok(examples.length > 0);
  // An example that others import has its file's name in its first line.
  const stems = examples.map(([, code], index) => /^\/\/ (\w+)\.ts/.exec(code)?.[1] ?? `example${index}`);
  const cwd = installed(Object.fromEntries(examples.map(([, code], index) => [`${stems[index]}.ts`, code])));
  for (const path of ["node_modules/ws", "node_modules/@types"])
    symlinkSync(join(PACKAGE, path), join(cwd, path));
  run(buildProgram("wiredrift"), ["generate", BANK, "--typescript", "bank"], { cwd });
  copyFileSync(join(PACKAGE, "test/support/bank-server.js"), join(cwd, "bank-server.js"));
  tsc(cwd, { types: ["node"] });

  const programs = [
    buildProgram("wiredrift-host"),
    buildProgram("zsh-sidecar"),
  ];
  const env = { ...process.env, PATH: [...programs.map(dirname), process.env.PATH].join(delimiter) };
  for (const [index, [, , printed = ""]] of examples.entries()) {
    assert.equal(run("node", [`${stems[index]}.js`], { cwd, env }), printed.replaceAll("\r", ""));
  }
});
