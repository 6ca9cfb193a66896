// Windows is played by changing `process.platform`. The shims are real ones, made by npm's own library.

import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import cmdShim from "cmd-shim";
import { createClient } from "wiredrift-protocol/app-server/client";
import { childProcess } from "wiredrift-protocol/app-server/node";
import { run, scratch } from "./support/project.js";

const ARGS = ["a b", '"quoted"', "%PATH%", "& echo x", "^!", "two\nlines", "", "end\\", "é"];
const SERVER = `
  const result = { args: process.argv.slice(2), flags: process.execArgv, mode: process.env.MODE };
  process.stdin.once("data", () => console.log(JSON.stringify({ id: 1, result })));`;

const folder = scratch({
  "node_modules/tool/cli.js": `#!/usr/bin/env MODE=quiet node --no-warnings\n${SERVER}`,
  "node_modules/npm/bin/npx-cli.js": SERVER,
  "yarn/tool.cmd": `@IF EXIST "%~dp0\\node.exe" (\r\n  "%~dp0\\node.exe"  "%~dp0\\..\\node_modules\\npm\\bin\\npx-cli.js" %*\r\n) ELSE (\r\n  @SETLOCAL\r\n  node  "%~dp0\\..\\node_modules\\npm\\bin\\npx-cli.js" %*\r\n)`,
  "own.bat": "cd work\r\nserver.exe %*\r\n",
});
await cmdShim(join(folder, "node_modules/tool/cli.js"), join(folder, "node_modules/.bin/tool"));
// npm tells its scripts where it is.
const npm = run("npm", ["exec", "--call", "node -p process.env.npm_execpath"]).trim();
copyFileSync(join(dirname(npm), "npx.cmd"), join(folder, "npx.cmd"));
Object.defineProperty(process, "platform", { value: "win32" });

async function started(command) {
  const path = [join(folder, "node_modules/.bin"), folder, dirname(process.execPath)].join(delimiter);
  const client = createClient(childProcess(command, ARGS, { cwd: folder, env: { PATH: path } }));
  return client.requestUntyped("describe").finally(() => client.close());
}

test("a shim's script gets its arguments as they are", async () => {
  const expected = { args: ARGS, flags: ["--no-warnings"], mode: "quiet" };
  for (const command of ["tool", "tool.cmd", "./node_modules/.bin/tool"]) {
    assert.deepEqual(await started(command), expected, command);
  }
  for (const command of ["npx", "yarn/tool"]) assert.deepEqual(await started(command), { args: ARGS, flags: [] }, command);
});

test("another batch file is refused", async () => {
  await assert.rejects(started("own"), /own\.bat is a batch file that no package manager made/);
});
