// The installed launcher, which LAUNCHER names, on a Unix system. `scripts/test-packages` runs this.
// `wiredrift record` passes everything on to a program, so a shell shows what came through.
"use strict";

const assert = require("node:assert/strict");
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const { test } = require("node:test");

const shell = (script, ...args) => [process.env.LAUNCHER, "record", "--force", "log.jsonl", "--", "sh", "-c", script, ...args];

test("arguments, the three streams and the exit code pass through", () => {
  const args = ["two words", "", "$HOME", "é\"'", "--version"];
  const script = 'printf "[%s]" "$0" "$@"; cat; echo problem >&2; exit 7';
  const input = "x".repeat(300_000);
  const { stdout, stderr, status } = spawnSync(process.execPath, shell(script, ...args), { input, encoding: "utf8" });
  assert.equal(stdout, args.map((arg) => `[${arg}]`).join("") + input);
  assert.deepEqual([stderr, status], ["problem\n", 7]);
});

async function endAfter(signal, script) {
  const launcher = spawn(process.execPath, shell(script));
  launcher.stdin.write("\n");
  await once(launcher.stdout, "data");
  launcher.kill(signal);
  const end = await once(launcher, "exit");
  launcher.stdin.end();
  return end;
}

for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"]) {
  test(`${signal} reaches the program, which decides how the launcher ends`, { timeout: 60_000 }, async () => {
    const trap = `trap 'exit 9' ${signal.slice(3)}; read line; echo ready; while sleep 0.05; do :; done`;
    assert.deepEqual(await endAfter(signal, trap), [9, null]);
    assert.deepEqual(await endAfter(signal, "exec cat"), [null, signal]);
  });
}
