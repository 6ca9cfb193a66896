// What the JavaScript benchmarks share.

import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";

export function print(...columns) {
  console.log(columns.join(" | "));
}

export function milliseconds(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

export function median(figures) {
  return figures.toSorted((a, b) => a - b)[figures.length >> 1];
}

export function countValid(check, frames) {
  let valid = 0;
  for (const frame of frames) if (check(frame)) valid++;
  return valid;
}

/**
 * The milliseconds of `JSON.parse` and of `check` for all lines. A client checks a frame while it is still in the
 * cache, so both go in batches, which only keep the clock's own cost out.
 */
export function timeRightAfterParsing(check, lines, batchSize = 64) {
  let [parsing, checking] = [0, 0];
  for (let start = 0; start < lines.length; start += batchSize) {
    const batch = lines.slice(start, start + batchSize);
    let frames;
    parsing += milliseconds(() => (frames = batch.map((line) => JSON.parse(line))));
    checking += milliseconds(() => assert.equal(countValid(check, frames), batch.length));
  }
  return { parsing, checking };
}

/** The milliseconds that a new client takes from the text of these notifications to its listeners. */
export async function timeDelivering(createClient, methods, lines) {
  let [receiver, heard] = [undefined, 0];
  const client = createClient((own) => ((receiver = own), { send() {}, close() {} }));
  for (const method of methods) client.on(method, () => void heard++);
  const start = performance.now();
  for (const line of lines) receiver.frame(line);
  while (heard < lines.length) await setImmediate();
  return performance.now() - start;
}
