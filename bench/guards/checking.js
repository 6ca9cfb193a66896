// node checking.js FLAT_BUNDLE: times the guards in `codex/` and `lsp/` on the frames of `lines.json`.

import assert from "node:assert";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { countValid, median, milliseconds, print, timeRightAfterParsing } from "../timing.mjs";
import * as validators from "./validators.js";

const ROUNDS = 200;

const [flatBundle] = process.argv.slice(2);
const { codex, lsp } = JSON.parse(readFileSync("lines.json", "utf8"));
const nanoseconds = (rounds, lines) => (median(rounds) * 1e6) / lines.length;

/** Nanoseconds a frame. The tools take turns, and each round gets frames that no tool has seen, as in real use. */
function timeChecks(checks, lines) {
  const times = Object.fromEntries(["JSON.parse", ...Object.keys(checks)].map((name) => [name, []]));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [name, check] of Object.entries(checks)) {
      let frames;
      times["JSON.parse"].push(milliseconds(() => (frames = lines.map((line) => JSON.parse(line)))));
      times[name].push(milliseconds(() => assert.equal(countValid(check, frames), lines.length, name)));
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, nanoseconds(all, lines)]));
}

function report(what, times, peer, goal) {
  const share = times.ours / times[peer];
  const ratio = peer === "JSON.parse" ? `${(100 * share).toFixed(1)}%` : `${(1 / share).toFixed(2)}x`;
  print(what, `${times.ours.toFixed(0)} ns`, `${peer} ${times[peer].toFixed(0)} ns`, ratio, goal);
}

async function compareOnCodex() {
  const types = ["ServerNotification"];
  const [ours, typia] = [await validators.ours("codex", types), await validators.typia("codex", types)];
  const schema = validators.discriminated(flatBundle);
  const checks = {
    ours: ours.guards.isServerNotification,
    ajv: validators.ajv(schema),
    schemasafe: validators.schemasafe(schema),
    typia: typia.guards.isServerNotification,
  };
  for (const [name, check] of Object.entries(checks)) {
    assert(!check({ method: "item/agentMessage/delta", params: { delta: 1 } }), name);
  }

  const times = timeChecks(checks, codex);
  const goals = { "JSON.parse": "<= 5%", ajv: ">= 2x", schemasafe: ">= 2x", typia: ">= 2x" };
  for (const [peer, goal] of Object.entries(goals)) {
    report(`check one of ${codex.length} recorded notifications`, times, peer, goal);
  }

  const rounds = Array.from({ length: ROUNDS }, () => timeRightAfterParsing(checks.ours, codex));
  const timeOf = (part) => nanoseconds(rounds.map((round) => round[part]), codex);
  const fresh = { ours: timeOf("checking"), "JSON.parse": timeOf("parsing") };
  report("the same, right after parsing", fresh, "JSON.parse", "<= 5%");

  const others = codex.filter((line) => !/delta$/i.test(JSON.parse(line).method));
  const otherTimes = timeChecks({ ours: checks.ours, typia: checks.typia }, others);
  report(`the ${others.length} that are not deltas`, otherTimes, "typia", ">= 2x");

  const [a, b] = [ours, typia].map(({ code }) => gzipSync(code).length / 1000);
  const what = "isServerNotification, minified and gzipped";
  print(what, `${a.toFixed(1)} KB`, `typia ${b.toFixed(1)} KB`, `${(b / a).toFixed(1)}x`, "<= 13 KB");
}

async function compareOnLsp() {
  const types = [...new Set(lsp.map((line) => JSON.parse(line).type))];
  const checks = {};
  for (const tool of ["ours", "typia"]) {
    const { guards } = await validators[tool]("lsp", types);
    const byType = new Map(types.map((type) => [type, guards[`is${type}`]]));
    checks[tool] = ({ type, payload }) => byType.get(type)(payload);
  }
  const valid = lsp.filter((line) => Object.values(checks).every((check) => check(JSON.parse(line))));
  const what = `check a payload of LSP, of the ${valid.length} of ${lsp.length} that both accept`;
  report(what, timeChecks(checks, valid), "typia", ">= 2x");
}

await compareOnCodex();
await compareOnLsp();
