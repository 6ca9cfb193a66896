#!/usr/bin/env node
// The command `wiredrift` of the npm package: it runs the binary from this platform's package.
// It is CommonJS and loads modules only where it needs them, because every run pays for its start-up.
"use strict";

const isWindows = process.platform === "win32";
const args = process.argv.slice(2);

/** Exits with the code that the binary gives when it cannot run. */
function fail(message, help) {
  console.error(`error: ${message}\n   = help: ${help}`);
  process.exit(2);
}

function findBinary() {
  const name = `wiredrift-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${name}/bin/wiredrift${isWindows ? ".exe" : ""}`);
  } catch {
    const manifest = require("../package.json");
    const version = (manifest.optionalDependencies ?? manifest.peerDependencies)[name];
    if (version === undefined) {
      fail(`wiredrift has no binary for ${process.platform} on ${process.arch}`, "build it from its source with cargo");
    }
    fail(
      `the package ${name}, which has the binary for this platform, is not installed`,
      `install ${name}-${version}.tgz too, and do not omit optional dependencies`,
    );
  }
}

function runAsChild(binary) {
  const signals = isWindows ? ["SIGINT", "SIGBREAK"] : ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2"];
  // A Windows console signals the child itself, and `kill` would end it before it can clean up.
  for (const signal of signals) process.on(signal, () => isWindows || child.kill(signal));

  const child = require("node:child_process").spawn(binary, args, { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot run ${binary}: ${error.message}`, "install the package again"));
  child.on("exit", (code, signal) => {
    // The exit code counts only if Node ignores the signal, as it does SIGPIPE.
    process.exitCode = code ?? 128 + require("node:os").constants.signals[signal];
    if (signal === null) return;
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  });
}

const binary = findBinary();
// From Node 22.15, the binary can take over this process, with its id, signals and streams.
if (process.execve && !isWindows) process.execve(binary, [binary, ...args], process.env);
else runAsChild(binary);
