// Both outputs take turns on the recorded notifications that the bundled protocol has. Prints the medians.

import { recorded } from "../client/recorded.js";
import { median, print, timeDelivering, timeRightAfterParsing } from "../timing.mjs";

const [recordings, ...folders] = process.argv.slice(2);
const load = async (folder) => ({ ...(await import(`${folder}/index.mjs`)), ...(await import(`${folder}/client.mjs`)) });
const outputs = await Promise.all(folders.map(load));
const [ROUNDS, FRAMES] = [200, 4096];

const known = recorded(recordings).notifications.filter(outputs[0].isServerNotification);
const complete = known.map((frame) => outputs[0].parseServerNotification(frame));
const withoutNulls = (frame) => JSON.parse(JSON.stringify(frame, (_, value) => value ?? undefined));
const needsFilling = (frame) => outputs[0].isServerNotification(frame) && outputs[0].parseServerNotification(frame) !== frame;
const workloads = {
  "all complete notifications": complete,
  "those that could lack a member": complete.filter((frame) => needsFilling(withoutNulls(frame))),
  "those, with every null left out": complete.map(withoutNulls).filter(needsFilling),
};

const methods = new Set(known.map((frame) => frame.method));
const tools = {
  parse: (output, lines) => timeRightAfterParsing(output.parseServerNotification, lines).checking,
  client: (output, lines) => timeDelivering(output.createClient, methods, lines),
};

for (const [tool, time] of Object.entries(tools)) {
  for (const [what, frames] of Object.entries(workloads)) {
    const lines = Array.from({ length: FRAMES }, (_, index) => JSON.stringify(frames[index % frames.length]));
    const times = outputs.map(() => []);
    for (let round = 0; round < ROUNDS; round++) {
      for (const [index, output] of outputs.entries()) times[index].push(await time(output, lines));
    }
    const [two, one] = times.map((all) => (median(all) * 1e6) / FRAMES);
    const cells = [`${two.toFixed(0)} ns`, `one face ${one.toFixed(0)} ns`];
    print(`${tool}: ${what} (${frames.length})`, ...cells, `${(two / one).toFixed(2)}x`);
  }
}
