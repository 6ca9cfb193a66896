/** Integers with all their digits: JSON text that keeps them, and the tests and steps for a `bigint`. */

import { isInteger } from "./json.js";

/** 2^53 has 16 digits, so a shorter integer is exact as a number. */
const MANY_DIGITS = 16;

/** A longer integer stays the `Infinity` that `JSON.parse` makes of it, since `BigInt` takes more than linear time. */
const LONG_INTEGER = /^-?\d{16,1000}$/;

/**
 * Like `JSON.parse`, but an integer beyond ±(2^53 - 1) is a `bigint`. Give the result to a parser, which makes each
 * member a `bigint` or a `number`, as its type says.
 */
export function readJson(text: string): unknown {
  return reread(text, JSON.parse(text));
}

/** {@link readJson} for a text that `JSON.parse` has already read as `rounded`, which stays as it is. */
export function reread(text: string, rounded: unknown): unknown {
  const quoted = mayHaveLongInteger(text) ? withLongIntegersQuoted(text) : text;
  if (quoted.length === text.length) return rounded;
  // The two readings differ only in those integers: each is a number in the first, and its digits in the second.
  type Container = { [key: string]: unknown };
  const root: Container = { value: JSON.parse(quoted) };
  const pending: [Container, Container][] = [[{ value: rounded }, root]];
  for (let pair = pending.pop(); pair; pair = pending.pop()) {
    const [first, second] = pair;
    for (const key of Object.keys(second)) {
      const value = second[key];
      if (typeof value === "string" && typeof first[key] === "number") second[key] = BigInt(value);
      else if (typeof value === "object" && value) pending.push([first[key] as Container, value as Container]);
    }
  }
  return root["value"];
}

/** Every frame passes here, so it looks at only one character in sixteen until that is a digit. */
function mayHaveLongInteger(text: string): boolean {
  for (let at = MANY_DIGITS - 1; at < text.length; at += MANY_DIGITS) {
    if (!isDigit(text, at)) continue;
    let start = at;
    while (start > 0 && isDigit(text, start - 1)) start--;
    while (at < text.length && isDigit(text, at)) at++;
    if (at - start >= MANY_DIGITS && !/[\w".]/.test(text.charAt(start - 1))) return true;
  }
  return false;
}

function isDigit(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  return code >= 0x30 && code <= 0x39;
}

/** `text` must be valid JSON. */
function withLongIntegersQuoted(text: string): string {
  const tokens = /"|[-\d][-+.\deE]*/g;
  let [quoted, copied] = ["", 0];
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === '"') tokens.lastIndex = endOfString(text, token.index);
    else if (LONG_INTEGER.test(token[0]) && !Number.isSafeInteger(Number(token[0]))) {
      quoted += `${text.slice(copied, token.index)}"${token[0]}"`;
      copied = tokens.lastIndex;
    }
  }
  return quoted + text.slice(copied);
}

/** The index after the quote that closes the one at `start`. A `RegExp` for this overflows on a long string. */
function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

/** Like `JSON.stringify`, but writes a `bigint` as its digits. */
export function writeJson(value: unknown): string {
  try {
    // Few values have a `bigint`, and this throws for them, unless the program has said how to write one.
    if (!("toJSON" in BigInt.prototype)) return JSON.stringify(value);
  } catch {
    // Any other error comes again.
  }
  return writeWithBigints(value);
}

function writeWithBigints(value: unknown): string {
  // Each goes out as a string that starts with a mark. If any other string looks like one, another mark is tried.
  for (let mark = "bigint:"; ; mark += Math.random().toString(36).slice(2)) {
    let unmatched = 0;
    const marked: string | undefined = JSON.stringify(value, function (this: { [key: string]: unknown }, key, member) {
      // Some programs give `BigInt.prototype` a `toJSON`, which has run by now.
      const own: unknown = typeof this[key] === "bigint" ? this[key] : member;
      if (typeof own !== "bigint") return own;
      unmatched++;
      return `${mark}${own}`;
    });
    if (unmatched === 0) return marked;
    const text = marked.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), (_, digits: string) => {
      unmatched--;
      return digits;
    });
    if (unmatched === 0) return text;
  }
}

/** A constant. A literal would need the target ES2020, and a type of the protocol may be called `BigInt`. */
export function of(digits: string): bigint {
  return BigInt(digits);
}

/** Whether the value is a `bigint` or a whole number, from `least` to `most`. */
export function isBigint(value: unknown, least: bigint | number = -Infinity, most: bigint | number = Infinity): boolean {
  return typeof value === "bigint" ? value >= least && value <= most : isInteger(value, Number(least), Number(most));
}

/** The step for a `bigint`, which a small integer is read without. */
export function toBigint(value: unknown): unknown {
  return Number.isSafeInteger(value) ? BigInt(value as number) : value;
}

/** The step for a float, which some peers write with all its digits, as `100000000000000000000`. */
export function toFloat(value: unknown): unknown {
  return typeof value === "bigint" ? Number(value) : value;
}
