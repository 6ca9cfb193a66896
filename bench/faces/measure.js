// Both outputs take turns on the recorded notifications that the bundled protocol has. Prints the medians.

import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import { recorded } from "../client/recorded.js";

const [work, recordings] = process.argv.slice(2);
const load = async (source) => ({
  ...(await import(`${work}/${source}.out/index.mjs`)),
  ...(await import(`${work}/${source}.out/client.mjs`)),
});
const outputs = [await load("contract"), await load("protocol.schemas")];
const [ROUNDS, BATCH, FRAMES] = [200, 64, 4096];

const known = recorded(recordings).notifications.filter(outputs[0].isServerNotification);
const complete = known.map((frame) => outputs[0].parseServerNotification(frame));
const withoutNulls = (frame) => JSON.parse(JSON.stringify(frame, (_, value) => value ?? undefined));
const needsFilling = (frame) => outputs[0].isServerNotification(frame) && outputs[0].parseServerNotification(frame) !== frame;
const workloads = {
  "all complete notifications": complete,
  "those that could lack a member": complete.filter((frame) => needsFilling(withoutNulls(frame))),
  "those, with every null left out": complete.map(withoutNulls).filter(needsFilling),
};

/** Each batch is checked right after `JSON.parse`, as a client does it. */
function parsing({ parseServerNotification }, lines) {
  let time = 0;
  for (let start = 0; start < lines.length; start += BATCH) {
    const frames = lines.slice(start, start + BATCH).map((line) => JSON.parse(line));
    time -= performance.now();
    for (const frame of frames) assert(parseServerNotification(frame));
    time += performance.now();
  }
  return time;
}

/** From the text of a frame to its listener. */
async function delivering({ createClient }, lines) {
  let [receiver, heard] = [undefined, 0];
  const client = createClient((own) => ((receiver = own), { send() {}, close() {} }));
  for (const method of new Set(known.map((frame) => frame.method))) client.on(method, () => void heard++);
  const start = performance.now();
  for (const line of lines) receiver.frame(line);
  while (heard < lines.length) await setImmediate();
  return performance.now() - start;
}

for (const [tool, time] of Object.entries({ parse: parsing, client: delivering })) {
  for (const [what, frames] of Object.entries(workloads)) {
    const lines = Array.from({ length: FRAMES }, (_, index) => JSON.stringify(frames[index % frames.length]));
    const times = outputs.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, output] of outputs.entries()) times[index].push(await time(output, lines));
    }
    const [two, one] = times.map((all) => (all.sort((a, b) => a - b)[ROUNDS >> 1] * 1e6) / FRAMES);
    console.log(`${tool}: ${what} (${frames.length}) | ${two.toFixed(0)} ns | one face ${one.toFixed(0)} ns | ${(two / one).toFixed(2)}x |`);
  }
}
