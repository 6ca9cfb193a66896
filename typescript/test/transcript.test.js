// The console's state, with no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { KEPT_CHARACTERS, KEPT_LINES, Output } from "../examples/console/dist/page/output.js";
import { Transcript } from "../examples/console/dist/page/transcript.js";

const command = (more) => ({ type: "commandExecution", id: "item", command: "ls", exitCode: null, ...more });
const settled = (approvalId, times = 1) => ({ request: { approvalId }, outcome: "coveredBySession", times });

test("a resumed turn goes on with later events, and its end replaces them", () => {
  const items = [command({ aggregatedOutput: "a", approvals: [settled("first")] })];
  const transcript = new Transcript({ id: "thread", turns: [{ id: "turn", status: "inProgress", items }] });
  const run = transcript.active;
  const state = () => [run.output.text, ...[...run.approvals.values()].map(({ times }) => times)];

  transcript.outputGrew({ turnId: "turn", delta: "b" });
  transcript.outputGrew({ turnId: "unknown", delta: "c" });
  transcript.approvalSettled({ turnId: "turn", approval: settled("second") });
  transcript.approvalSettled({ turnId: "turn", approval: settled("first", 2) });
  assert.deepEqual(state(), ["ab", 2, 1]);

  const ended = command({ aggregatedOutput: "abc", approvals: [settled("first", 3), settled("second")] });
  transcript.turnChanged({ id: "turn", status: "completed", items: [ended] });
  assert.deepEqual([transcript.active, ...state()], [undefined, "abc", 3, 1]);
});

test("output keeps whole lines within both limits, and counts the rest, however it is split", () => {
  for (const [width, kept] of [
    [10, KEPT_LINES],
    [1000, KEPT_CHARACTERS / 1000],
  ]) {
    const lines = Array.from({ length: 2 * kept + 7 }, (_, index) => `${index}\n`.padStart(width));
    const [text, output] = [lines.join(""), new Output()];
    for (let start = 0; start < text.length; start += 7777) output.append(text.slice(start, start + 7777));
    assert.deepEqual({ ...output }, { text: lines.slice(-kept).join(""), omittedLines: kept + 7 });
  }
});

test("output counts the lines that the host left out", () => {
  const output = Output.of(command({ aggregatedOutput: "[a note]\n3\n4\n5", omittedLines: 2 }));
  assert.deepEqual({ ...output }, { text: "3\n4\n5", omittedLines: 2 });
  output.append("9\n", 4);
  assert.deepEqual({ ...output }, { text: "9\n", omittedLines: 8 });
});

test("a line that is too long keeps its end, after a mark", () => {
  const output = new Output();
  output.append(`first\n${"x".repeat(2 * KEPT_CHARACTERS)}`);
  output.append("end");
  assert.deepEqual([output.text.length, output.omittedLines], [KEPT_CHARACTERS, 1]);
  assert.match(output.text, /^…x+end$/);
});
