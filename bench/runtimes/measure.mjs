// node measure.mjs WHAT FOLDER: one row for the notifications in FOLDER/frames. The client's time includes `JSON.parse`.

import { readFileSync } from "node:fs";
import { median, print, timeDelivering, timeRightAfterParsing } from "../timing.mjs";

const [MILLISECONDS, FEWEST_ROUNDS] = [2000, 9];

const [what, folder] = process.argv.slice(2);
const { isServerNotification, parseServerNotification } = await import(`${folder}/ServerNotification.mjs`);
const { createClient } = await import(`${folder}/client.mjs`);
const text = readFileSync(`${folder}/frames`, "utf8");
const lines = text.split("\n");
const methods = new Set(lines.map((line) => JSON.parse(line).method));

const rounds = [];
for (const end = performance.now() + MILLISECONDS; performance.now() < end || rounds.length < FEWEST_ROUNDS; ) {
  const guard = timeRightAfterParsing(isServerNotification, lines);
  const parse = timeRightAfterParsing(parseServerNotification, lines);
  rounds.push([guard.parsing, guard.checking, parse.checking, await timeDelivering(createClient, methods, lines)]);
}
const totals = rounds[0].map((_, column) => 1e6 * median(rounds.map((round) => round[column])));
print(what, ...[Buffer.byteLength(text), ...totals].map((total) => Math.round(total / lines.length)));
