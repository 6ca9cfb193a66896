import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, rmSync } from "node:fs";
import { gzipSync } from "node:zlib";
import * as validators from "./validators.js";

const [wiredrift, corpus] = process.argv.slice(2);
const flatBundle = `${corpus}/codex/0.177.4-flat.json`;

function print(...columns) {
  console.log(columns.join(" | "));
}

function milliseconds(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function median(times) {
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}

/** Whole processes, each into an empty folder. The peer gets the flat bundle, as it skips most of the nested one. */
function compareGeneration(peerPackage) {
  const folder = `node_modules/${peerPackage}`;
  const { bin, name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const ours = [];
  const peer = [];
  const run = (program, ...args) => milliseconds(() => execFileSync(program, args, { stdio: "pipe" }));
  for (let round = 0; round < 7; round++) {
    for (const output of ["generated", "peer.d.ts"]) rmSync(output, { recursive: true, force: true });
    ours.push(run(wiredrift, "generate", `${corpus}/codex/0.177.4.json`, "--typescript", "generated"));
    peer.push(run("node", `${folder}/${bin.json2ts}`, flatBundle, "peer.d.ts", "--unreachableDefinitions"));
  }
  const [a, b] = [median(ours), median(peer)];
  const what = "TypeScript for Codex 0.177.4";
  print(what, `${a.toFixed(0)} ms`, `${name} ${version} ${b.toFixed(0)} ms`, `${(b / a).toFixed(1)}x`, ">= 20x");
}

function recordedNotifications() {
  const folder = `${corpus}/recordings/0.177.4`;
  return readdirSync(folder)
    .flatMap((file) => readFileSync(`${folder}/${file}`, "utf8").trim().split("\n"))
    .map((line) => JSON.parse(line))
    .filter(({ from, message }) => from === "server" && "method" in message && !("id" in message))
    .map(({ message }) => JSON.stringify(message));
}

function countValid(check, frames) {
  let valid = 0;
  for (const frame of frames) if (check(frame)) valid++;
  return valid;
}

/** Nanoseconds a frame. The tools take turns, and each round gets frames that no tool has seen, as in real use. */
function timeChecks(tools, lines) {
  const times = Object.fromEntries(["JSON.parse", ...Object.keys(tools)].map((name) => [name, []]));
  for (let round = 0; round < 200; round++) {
    for (const [name, { check }] of Object.entries(tools)) {
      let frames;
      times["JSON.parse"].push(milliseconds(() => (frames = lines.map((line) => JSON.parse(line)))));
      times[name].push(milliseconds(() => assert.equal(countValid(check, frames), lines.length, name)));
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, (median(all) * 1e6) / lines.length]));
}

/** A client checks a frame while it is still in the cache. The batches only keep the clock's own cost out. */
function timeRightAfterParsing(check, lines) {
  const rounds = [];
  for (let round = 0; round < 200; round++) {
    let [parsing, checking] = [0, 0];
    for (let start = 0; start < lines.length; start += 64) {
      const batch = lines.slice(start, start + 64);
      let frames;
      parsing += milliseconds(() => (frames = batch.map((line) => JSON.parse(line))));
      checking += milliseconds(() => assert.equal(countValid(check, frames), batch.length));
    }
    rounds.push({ parsing, checking });
  }
  return ["checking", "parsing"].map((part) => (median(rounds.map((round) => round[part])) * 1e6) / lines.length);
}

async function compareGuards() {
  const schema = validators.discriminated(flatBundle);
  const tools = {
    ours: await validators.ours(),
    ajv: validators.ajv(schema),
    schemasafe: validators.schemasafe(schema),
    typia: await validators.typia(),
  };
  for (const [name, { check }] of Object.entries(tools)) {
    assert(!check({ method: "item/agentMessage/delta", params: { delta: 1 } }), name);
  }

  const lines = recordedNotifications();
  const times = timeChecks(tools, lines);
  const compare = (peer, ratio, goal) => {
    const what = `check one of ${lines.length} recorded notifications`;
    print(what, `${times.ours.toFixed(0)} ns`, `${peer} ${times[peer].toFixed(0)} ns`, ratio, goal);
  };
  compare("JSON.parse", `${((100 * times.ours) / times["JSON.parse"]).toFixed(1)}%`, "<= 5%");
  for (const [peer, goal] of Object.entries({ ajv: 2, schemasafe: 2, typia: 1 })) {
    compare(peer, `${(times[peer] / times.ours).toFixed(1)}x`, `>= ${goal}x`);
  }

  const [checking, parsing] = timeRightAfterParsing(tools.ours.check, lines);
  const share = `${((100 * checking) / parsing).toFixed(1)}%`;
  print("the same, right after parsing", `${checking.toFixed(0)} ns`, `JSON.parse ${parsing.toFixed(0)} ns`, share, "<= 5%");

  const [ours, typia] = [tools.ours, tools.typia].map(({ code }) => gzipSync(code).length / 1000);
  const what = "isServerNotification, minified and gzipped";
  print(what, `${ours.toFixed(1)} KB`, `typia ${typia.toFixed(1)} KB`, `${(typia / ours).toFixed(1)}x`, "<= 13 KB");
}

compareGeneration("json-schema-to-typescript-16");
compareGeneration("json-schema-to-typescript");
await compareGuards();
