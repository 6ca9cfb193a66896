// The packed tarball in a stranger's project.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { PACKAGE, run, scratch, tsc } from "./support/project.js";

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
