/** The steps that fill in what serde would. None changes its argument, and none copies one that needs no change. */

import { type JsonObject, isObject } from "./json.js";
import { type ParseOptions, type Parser as Checker, standard } from "./parse.js";

/** Gives a valid value with what it lacks filled in. A value of another JSON type stays as it is. */
export type Fill = (value: unknown) => unknown;

/** Returns a valid value with what it lacks filled in, or throws a `MismatchError`. */
export interface Parser<T, Input = T> extends Checker<T, Input> {
  /** The step for a value that is known to be valid. The parsers of other types call it. */
  readonly fill: Fill;
}

/** A parser that fills in the values which `checker` lets through. */
export function parser<T, Input = T>(checker: Checker<unknown>, fill: Fill): Parser<T, Input> {
  const parse = (value: unknown, options?: ParseOptions): T => fill(checker(value, options)) as T;
  return Object.assign(parse, checker, { fill, "~standard": standard<T, Input>(checker, fill) });
}

/** Fills in nothing. */
export function nothing(value: unknown): unknown {
  return value;
}

/** serde writes NaN and the infinities as `null`. */
export function float(value: unknown): unknown {
  return value === null ? NaN : value;
}

/** Sets a member of `current`, which is copied first if it is still the `original`. */
export function set(original: JsonObject, current: JsonObject, name: string, value: unknown): JsonObject {
  // An assignment to `__proto__` would set the prototype, and one to a name of a frozen prototype would throw.
  if (current === original || name in Object.prototype) return { ...current, [name]: value };
  (current as { [name: string]: unknown })[name] = value;
  return current;
}

/** A copy of `object` without one member. */
export function remove(object: JsonObject, name: string): JsonObject {
  // `delete` would make the copy slow to read.
  // eslint-disable-next-line @typescript-eslint/no-unused-vars
  const { [name]: _removed, ...others } = object;
  return others;
}

/** A copy of `object` that has the value of `alias` under `name`. */
export function rename(object: JsonObject, alias: string, name: string): JsonObject {
  return { ...remove(object, alias), [name]: object[alias] };
}

/** Fills in each member of a map, apart from those that are `named`. */
export function entries(value: unknown, fill: Fill, named: readonly string[] = []): unknown {
  if (!isObject(value)) return value;
  let filled = value;
  for (const name of Object.keys(value)) {
    if (named.includes(name)) continue;
    const entry = fill(value[name]);
    if (entry !== value[name]) filled = set(value, filled, name, entry);
  }
  return filled;
}

/** Fills in each item of a list. */
export function items(value: unknown, fill: Fill): unknown {
  if (!Array.isArray(value)) return value;
  let filled: unknown[] = value;
  for (let index = 0; index < value.length; index++) {
    const item = fill(value[index]);
    if (item === value[index]) continue;
    if (filled === value) filled = value.slice();
    filled[index] = item;
  }
  return filled;
}

/** Adds those of a tuple's last items that it lacks, and then fills in each. */
export function tuple(value: unknown, prefix: readonly Fill[], rest: Fill, last: readonly unknown[]): unknown {
  if (!Array.isArray(value)) return value;
  const missing = prefix.length - value.length;
  const whole: unknown[] = missing > 0 && missing <= last.length ? [...value, ...last.slice(-missing)] : value;
  const filled = whole.map((item, index) => (prefix[index] ?? rest)(item));
  return filled.every((item, index) => item === whole[index]) ? whole : filled;
}
