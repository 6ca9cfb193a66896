import { MismatchError, type ParseOptions } from "../runtime/parse.js";
import { isRecord, stepsOf, type Parser } from "./protocol.js";

/** Each attempt checks the whole payload, so the last one rounds every integer that is left. */
const MOST_ATTEMPTS = 64;
const LONGEST_TUPLE = 16;

/**
 * Parses a payload in which each integer beyond ±(2^53 - 1) is a `bigint`.
 *
 * It stays one where the type takes any value. Where the type is `number`, the parser rejects it, and gets another
 * attempt with the nearest number: a float accepts that, and an integer says how to keep its digits.
 */
export function parseWithBigints(parse: Parser, payload: unknown, options: ParseOptions): unknown {
  for (let attempt = 1; ; attempt++) {
    try {
      return parse(payload, options);
    } catch (error) {
      if (!(error instanceof MismatchError)) throw error;
      const next = rounded(payload, attempt < MOST_ATTEMPTS ? stepsOf(error.path) : []);
      if (next === payload) throw error;
      payload = next;
    }
  }
}

/**
 * A copy of `value` with a number for each `bigint` at or below a path, or `value` itself if there is none. In a long
 * array, whose items have one type, an index stands for all of them.
 */
function rounded(value: unknown, [step, ...rest]: readonly string[]): unknown {
  if (typeof value === "bigint") return Number(value);
  if (Array.isArray(value)) {
    const isOnPath = (index: number): boolean => step === undefined || value.length > LONGEST_TUPLE || step === `${index}`;
    const items = value.map((item, index) => (isOnPath(index) ? rounded(item, rest) : item));
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(
    ([name, member]) => [name, step === undefined || step === name ? rounded(member, rest) : member] as const,
  );
  return members.some(([name, member]) => member !== value[name]) ? Object.fromEntries(members) : value;
}
