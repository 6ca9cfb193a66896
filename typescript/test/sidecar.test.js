import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { createClient } from "wiredrift-protocol/sidecar/client";
import { childProcess } from "wiredrift-protocol/sidecar/node";
import { buildProgram, scratch } from "./support/project.js";

const program = buildProgram("zsh-sidecar");

async function start(t) {
  const sidecar = createClient(childProcess(program));
  t.after(() => sidecar.close());
  assert.equal((await sidecar.request("zsh/initialize", { sessionId: "test" })).protocolVersion, 1);
  const [cwd, chunks] = [scratch(), []];
  sidecar.on("zsh/event/execStdout", ({ chunkBase64 }) => chunks.push(Buffer.from(chunkBase64, "base64")));
  const exec = (script, more) =>
    sidecar.request("zsh/execStart", {
      execId: "e",
      command: ["zsh", "-fc", script],
      cwd,
      env: { PATH: process.env.PATH },
      ...more,
    });
  return { sidecar, cwd, exec, output: () => Buffer.concat(chunks).toString() };
}

test("an approved program runs, and a denied one does not", async (t) => {
  const { sidecar, cwd, exec } = await start(t);
  sidecar.handle("zsh/requestApproval", ({ command }) => ({
    decision: command[1] === "yes" ? "approved" : "denied",
  }));
  await exec("touch yes && touch no");
  assert.notEqual((await sidecar.waitFor("zsh/event/execExited")).exitCode, 0);
  assert.deepEqual(readdirSync(cwd), ["yes"]);
});

test("input reaches a command on a resized terminal", async (t) => {
  const { sidecar, exec, output } = await start(t);
  sidecar.handle("zsh/requestApproval", () => ({ decision: "approved" }));
  await exec("read word; echo got $word; stty size", { stdin: true, pty: { cols: 80, rows: 24 } });
  const exited = sidecar.waitFor("zsh/event/execExited");
  await sidecar.request("zsh/execResize", { execId: "e", cols: 100, rows: 30 });
  await sidecar.request("zsh/execStdin", { execId: "e", chunkBase64: btoa("it\n") });
  await exited;
  assert.match(output(), /got it\r\n30 100/);
});

test("errors come typed, and a shutdown aborts the open question", async (t) => {
  const { sidecar, cwd, exec } = await start(t);
  await assert.rejects(sidecar.request("zsh/execInterrupt", { execId: "none" }), {
    name: "RpcError",
    code: -32002,
  });
  const asked = new Promise((resolve) =>
    sidecar.handle("zsh/requestApproval", (_, { signal }) => {
      resolve(signal);
      return once(signal, "abort");
    }),
  );
  await exec("touch never");
  const signal = await asked;
  await sidecar.request("zsh/shutdown", { graceMs: 0 });
  assert.match((await sidecar.closed).message, /exited with status 0/);
  assert.ok(signal.aborted);
  assert.deepEqual(readdirSync(cwd), []);
});
