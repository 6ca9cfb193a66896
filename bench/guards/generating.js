// node generating.js WIREDRIFT BUNDLE FLAT_BUNDLE: whole processes, each into an empty folder. The peer gets the flat
// bundle, as it skips most of the nested one.

import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { median, milliseconds, print } from "../timing.mjs";

const [wiredrift, bundle, flatBundle] = process.argv.slice(2);
const run = (program, ...args) => milliseconds(() => execFileSync(program, args, { stdio: "pipe" }));

for (const peerPackage of ["json-schema-to-typescript-16", "json-schema-to-typescript"]) {
  const folder = `node_modules/${peerPackage}`;
  const { bin, name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const ours = [];
  const peer = [];
  for (let round = 0; round < 7; round++) {
    for (const output of ["codex", "peer.d.ts"]) rmSync(output, { recursive: true, force: true });
    ours.push(run(wiredrift, "generate", bundle, "--typescript", "codex"));
    peer.push(run("node", `${folder}/${bin.json2ts}`, flatBundle, "peer.d.ts", "--unreachableDefinitions"));
  }
  const [a, b] = [median(ours), median(peer)];
  const what = "TypeScript for Codex 0.177.4";
  print(what, `${a.toFixed(0)} ms`, `${name} ${version} ${b.toFixed(0)} ms`, `${(b / a).toFixed(1)}x`, ">= 20x");
}
