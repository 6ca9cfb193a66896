/** The small tests that guards are made of. Each treats a member that is `undefined` as absent. */

/** Says whether a value fits. */
export type Test = (value: unknown) => boolean;

/** A JSON object whose members are not checked yet. */
export type JsonObject = { readonly [name: string]: unknown };

/** What an object gives for a member such as `toString` when it has none of its own. */
export type Inherited<Name extends keyof typeof Object.prototype> = (typeof Object.prototype)[Name];

/** Accepts every value. */
export function isPresent(value: unknown): boolean {
  return value !== undefined;
}

/** Accepts no value. */
export const isImpossible: Test = () => false;

/** Whether just one variant of a `oneOf` fits. */
export function isExactlyOne(verdicts: readonly boolean[]): boolean {
  return verdicts.filter(Boolean).length === 1;
}

/** Whether {@link fails} is at work. */
let isNegated = false;

/** For `not`: whether the value is there and fails `test`. A `bigint` counts as the number that it is on the wire. */
export function fails(value: unknown, test: Test): boolean {
  const outer = isNegated;
  isNegated = true;
  try {
    return value !== undefined && !test(value);
  } finally {
    isNegated = outer;
  }
}

/** Whether the value equals one of `choices`. */
export function isAmong(value: unknown, choices: readonly unknown[]): boolean {
  if (typeof value !== "object" || value === null) return choices.includes(value);
  return choices.map(canonical).includes(canonical(value));
}

/** Text that is the same for two values exactly when they are equal as JSON. */
function canonical(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  // From here on a number is printed with an exponent, and would differ from the same `bigint`.
  if (typeof value === "number" && Number.isInteger(value) && Math.abs(value) >= 1e21) return String(BigInt(value));
  if (!isObject(value)) return typeof value === "bigint" ? String(value) : JSON.stringify(value);
  const members = namesOf(value).map((name) => `${JSON.stringify(name)}:${canonical(value[name])}`);
  return `{${members.sort().join()}}`;
}

/** Whether the value is a number that JSON can carry, from `least` to `most`. */
export function isNumber(value: unknown, least: number = -Number.MAX_VALUE, most: number = Number.MAX_VALUE): boolean {
  return (typeof value === "number" || (isNegated && typeof value === "bigint")) && value >= least && value <= most;
}

/** Whether the value is a whole number from `least` to `most`. */
export function isInteger(value: unknown, least: number = -Infinity, most: number = Infinity): boolean {
  if (typeof value !== "number") return isNumber(value, least, most);
  const fits = Number.isInteger(value) && value >= least && value <= most;
  if (fits && Math.abs(value) > Number.MAX_SAFE_INTEGER) unsafeIntegers++;
  return fits;
}

/** Counts the integers beyond ±(2^53 - 1) that have passed a test, so that parsers need no guards of their own. */
let unsafeIntegers = 0;

/** Whether the value passes `test`, with no integer in it that `JSON.parse` may have rounded. */
export function passesExactly(value: unknown, test: Test): boolean {
  const before = unsafeIntegers;
  return test(value) && unsafeIntegers === before;
}

/** Whether the value fits an `i32`. */
export function isInt32(value: unknown): boolean {
  return typeof value === "number" && (value | 0) === value;
}

/** Whether the value fits a `u32`. */
export function isUint32(value: unknown): boolean {
  return typeof value === "number" && value >>> 0 === value;
}

/** Whether the value fits an `i64`, whose greatest value `JSON.parse` rounds up to 2^63. */
export function isInt64(value: unknown): boolean {
  return Number.isSafeInteger(value) || isInteger(value, -(2 ** 63), 2 ** 63);
}

/** Whether the value fits a `u64`, whose greatest value `JSON.parse` rounds up to 2^64. */
export function isUint64(value: unknown): boolean {
  return Number.isSafeInteger(value) ? (value as number) >= 0 : isInteger(value, 0, 2 ** 64);
}

/** Divides in decimal, since 0.0075 is a multiple of 0.0001 but float division leaves a remainder. */
export function isMultiple(value: unknown, divisor: number): boolean {
  if (typeof value !== "bigint" && !Number.isFinite(value)) return false;
  const [digits, exponent] = typeof value === "bigint" ? [value, 0] : decimal(value as number);
  const [by, byExponent] = decimal(divisor);
  const scale = BigInt(`1${"0".repeat(Math.abs(exponent - byExponent))}`);
  return (exponent > byExponent ? (digits * scale) % by : digits % (by * scale)) === BigInt(0);
}

function decimal(value: number): [digits: bigint, exponent: number] {
  const [mantissa = "", exponent = ""] = value.toExponential().split("e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  return [BigInt(whole + fraction), Number(exponent) - fraction.length];
}

/** Whether the value is a string. */
export function isString(value: unknown): boolean {
  return typeof value === "string";
}

/** Whether the value is a string of `least` to `most` code points. */
export function isText(value: unknown, least: number, most: number = Infinity): boolean {
  // A code point is one or two units of `length`, so few strings need counting.
  if (typeof value !== "string" || value.length < least || value.length > 2 * most) return false;
  if (value.length >= 2 * least && value.length <= most) return true;
  const { length } = Array.from(value);
  return length >= least && length <= most;
}

/** A test for strings in which a regular expression matches. */
export function pattern(source: string, flags: string): Test {
  const expression = new RegExp(source, flags);
  return (value) => typeof value === "string" && expression.test(value);
}

/** Whether the value is an array of `least` to `most` items. */
export function isArray(value: unknown, least: number = 0, most: number = Infinity): boolean {
  return Array.isArray(value) && value.length >= least && value.length <= most;
}

/** Whether the value is an array whose items, from `start` on, all pass `test`. */
export function isArrayOf(value: unknown, test: Test, start: number = 0): boolean {
  if (!Array.isArray(value)) return false;
  for (let index = start; index < value.length; index++) {
    if (!test(value[index])) return false;
  }
  return true;
}

/** Whether the value is an array whose first items, as far as it has them, pass their tests. */
export function isTuple(value: unknown, tests: readonly Test[]): boolean {
  return Array.isArray(value) && tests.every((test, index) => index >= value.length || test(value[index]));
}

/** Whether the value is an array with no two equal items. */
export function isUnique(value: unknown): boolean {
  return Array.isArray(value) && new Set(value.map(canonical)).size === value.length;
}

/** Whether the value is an object, and neither `null` nor an array. */
export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Reads a member without falling back on what all objects inherit. */
export function own(object: JsonObject, name: string): unknown {
  return Object.prototype.hasOwnProperty.call(object, name) ? object[name] : undefined;
}

/** An object in which `for..in` finds these members. In an instance of a class, they may be getters. */
export function enumerable(object: JsonObject, names: readonly string[]): JsonObject {
  if (Object.getPrototypeOf(object) === Object.prototype) return object;
  const copy: { [name: string]: unknown } = {};
  for (const name of names) copy[name] = object[name];
  return copy;
}

/** The names of the members that are there. */
export function namesOf(object: JsonObject): string[] {
  return Object.keys(object).filter((name) => object[name] !== undefined);
}

/** Whether the object has `least` to `most` members. */
export function hasSize(object: JsonObject, least: number, most: number = Infinity): boolean {
  return isArray(namesOf(object), least, most);
}

/** Whether the name of every member passes `test`. */
export function everyName(object: JsonObject, test: Test): boolean {
  return namesOf(object).every((name) => test(name));
}

/** Whether every member whose name matches passes `test`. */
export function everyMatch(object: JsonObject, matches: Test, test: Test): boolean {
  return namesOf(object).every((name) => !matches(name) || test(object[name]));
}

/** Whether every member passes `test`, apart from those that are `named` or match one of `patterns`. */
export function everyMember(
  object: JsonObject,
  test: Test,
  named: readonly string[] = [],
  patterns: readonly Test[] = [],
): boolean {
  for (const name of Object.keys(object)) {
    if (named.includes(name) || patterns.some((matches) => matches(name))) continue;
    const member = object[name];
    if (member !== undefined && !test(member)) return false;
  }
  return true;
}
