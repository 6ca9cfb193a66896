/** The rules that parsers are made of. They run only on a value that its guard has refused, or that may be rounded. */

import type { JsonObject, Test } from "./json.js";
import { isAmong, isNumber, isObject, isPresent, isString, namesOf, own, passesExactly } from "./json.js";
import type { Fault, ParseOptions, Parser as AnyParser, Rule } from "./parse.js";
import { MismatchError, UNCHECKED, describe, isLong, standard, withFloats } from "./parse.js";

/** A parser whose input has the type that it returns, unless another is given. */
export type Parser<T, Input = T> = AnyParser<T, Input>;

/** The parser of a type. Its rule is built at first use, so that types may refer to each other. */
export function parser<T>(type: string, guard: Test, build: () => Rule): Parser<T> {
  let built: Rule | undefined;
  const rule: Rule = {
    expected: () => (built ??= build()).expected(),
    check: (value, lenient) => (passesExactly(value, guard) ? undefined : (built ??= build()).check(value, lenient)),
  };
  const parse = (value: unknown, options?: ParseOptions): T => {
    for (;;) {
      const found = checkPart(rule, options?.mask ? options.mask(value) : value, options?.lenient === true);
      if (!found) return value as T;
      if (!found.floats) throw new MismatchError(type, found);
      value = withFloats(value, found.floats);
    }
  };
  return Object.assign(parse, rule, { "~standard": standard<T, T>(rule) });
}

function checkPart(rule: Rule, value: unknown, lenient: boolean): Fault | undefined {
  return value === UNCHECKED ? undefined : rule.check(value, lenient);
}

function fault(expected: string, value: unknown): Fault {
  return { steps: [], expected, value };
}

/** Whether there is a fault that is not only about how a long number was read. */
function isMismatch(found: Fault | undefined): boolean {
  return found !== undefined && !found.fix && !found.floats;
}

/** The first mismatch that `check` finds in any of `items`, or else the first rounded integer, or else all floats. */
function first<T>(items: Iterable<T>, check: (item: T) => Fault | undefined): Fault | undefined {
  let rounded: Fault | undefined;
  let gathered: Fault | undefined;
  for (const item of items) {
    const found = check(item);
    if (isMismatch(found)) return found;
    if (!found?.floats) rounded ??= found;
    else if (!gathered) gathered = found;
    else for (const steps of found.floats) gathered.floats?.push(steps);
  }
  return rounded ?? gathered;
}

function inside(step: string | number, found: Fault | undefined): Fault | undefined {
  found?.steps.push(step);
  found?.floats?.forEach((steps) => steps.push(step));
  return found;
}

/** Values that pass `test`; in lenient mode, also those that pass `tolerated`. */
export function leaf(expected: string, test: Test, tolerated?: Test): Rule {
  const passes = (value: unknown, lenient: boolean): boolean => test(value) || (lenient && !!tolerated?.(value));
  return {
    expected: () => expected,
    check(value, lenient) {
      if (passes(value, lenient)) return undefined;
      // A peer may write a float with all its digits, and it is then read as a `bigint`.
      const isFloat = isLong(value) && passes(Number(value), lenient);
      return isFloat ? { ...fault(expected, value), floats: [[]] } : fault(expected, value);
    },
  };
}

/** Any string. */
export const string: Rule = /* @__PURE__ */ leaf("a string", isString);

/** `true` or `false`. */
export const boolean: Rule = /* @__PURE__ */ leaf("a boolean", (value) => typeof value === "boolean");

/** A number that passes `test`, or a `bigint` that its parser's fill step turns into one. */
export function float(expected: string, test: Test): Rule {
  return leaf(expected, (value) => test(typeof value === "bigint" ? Number(value) : value));
}

/** An integer that passes `test`, and that a `number` holds exactly. */
export function integer(expected: string, test: Test): Rule {
  const fix = "to keep every digit, mark it `#[wire(bigint)]` or list it under `bigint` in wiredrift.toml";
  return exact(leaf(expected, (value) => test(isLong(value) ? Number(value) : value)), Number.isSafeInteger, fix);
}

/** A `number` or a `bigint` that passes `test` as it is. */
export function either(expected: string, test: Test): Rule {
  return { expected: () => expected, check: (value) => (test(value) ? undefined : fault(expected, value)) };
}

/** A `bigint` that passes `test`, or a `number` that is one exactly. */
export function bigint(expected: string, test: Test): Rule {
  const isExact: Test = (value) => typeof value === "bigint" || Number.isSafeInteger(value);
  return exact(either(expected, test), isExact, "it may be rounded, so give a bigint, or read the text with `readJson`");
}

function exact(rule: Rule, isExact: Test, fix: string): Rule {
  return {
    expected: () => rule.expected(),
    check: (value, lenient) =>
      rule.check(value, lenient) ??
      (isExact(value) ? undefined : { ...fault("an integer within ±(2^53 - 1)", value), fix }),
  };
}

/** A constraint that lenient mode drops. */
export function strict(expected: string, test: Test): Rule {
  return leaf(expected, test, isPresent);
}

/** The other members of an object that denies them. */
export const denied: Rule = /* @__PURE__ */ strict("no such member", () => false);

const MOST_LISTED = 8;

function listed(values: readonly unknown[]): string {
  const shown = values.slice(0, MOST_LISTED).map((value) => JSON.stringify(value));
  const more = values.length > MOST_LISTED ? ` and ${values.length - MOST_LISTED} more` : "";
  return `${values.length > 1 ? "one of " : ""}${shown.join(", ") || describe(undefined)}${more}`;
}

/** The listed values. In lenient mode, an enum of strings or of numbers may have gained one. */
export function among(choices: readonly unknown[]): Rule {
  const mayBeNew: Test = (value) =>
    (typeof value === "string" || isNumber(value, Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER)) &&
    choices.some((known) => typeof known === typeof value);
  return leaf(listed(choices), (value) => isAmong(value, choices), mayBeNew);
}

/** Values that fit every part. */
export function all(parts: readonly [Rule, ...Rule[]]): Rule {
  return {
    expected: () => parts[0].expected(),
    check(value, lenient) {
      let hasBigint = false;
      return first(parts, (part) => {
        const found = part.check(value, lenient);
        // A test of the whole value, as for `oneOf`, would fail on that `bigint` again without saying where.
        if (hasBigint && found?.steps.length === 0) return undefined;
        hasBigint ||= isLong(found?.value);
        return found;
      });
    },
  };
}

/** An array whose first items fit `prefix`, and the others `items`. */
export function array(items: Rule, prefix: readonly Rule[] = []): Rule {
  return {
    expected: () => "an array",
    check: (value, lenient) =>
      Array.isArray(value)
        ? first(value.keys(), (index) => inside(index, checkPart(prefix[index] ?? items, value[index], lenient)))
        : fault("an array", value),
  };
}

/** A member that may be absent. */
export function optional(rule: Rule): Rule {
  return {
    expected: () => rule.expected(),
    check: (value, lenient) => (value === undefined ? undefined : rule.check(value, lenient)),
  };
}

/** What an object asks besides its named members. */
interface Unnamed {
  /** For the name of each member. */
  readonly names?: Rule;
  /** For each member whose name matches. */
  readonly patterns?: readonly (readonly [Test, Rule])[];
  /** For all other members. */
  readonly rest?: Rule;
}

/** An object with these members. */
export function object(members: { readonly [name: string]: Rule }, { names, patterns = [], rest }: Unnamed = {}): Rule {
  const named = Object.entries(members);
  const checkUnnamed = (value: JsonObject, name: string, lenient: boolean): Fault | undefined => {
    const misnamed = names?.check(name, lenient);
    if (misnamed) return fault(`a name that is ${misnamed.expected}`, name);
    const rules = patterns.filter(([matches]) => matches(name)).map(([, rule]) => rule);
    if (rest && rules.length === 0 && !own(members, name)) rules.push(rest);
    return first(rules, (rule) => checkPart(rule, value[name], lenient));
  };
  return {
    expected: () => "an object",
    check(value, lenient) {
      if (!isObject(value)) return fault("an object", value);
      const found = first(named, ([name, rule]) => inside(name, checkPart(rule, own(value, name), lenient)));
      if (isMismatch(found)) return found;
      const other = first(namesOf(value), (name) => inside(name, checkUnnamed(value, name, lenient)));
      return first([found, other], (either) => either);
    },
  };
}

/** Values that fit any variant. The fault is that of the variant which the value came closest to. */
export function anyOf(variants: readonly Rule[]): Rule {
  const expected = (): string => [...new Set(variants.map((variant) => variant.expected()))].join(" or ");
  const closeness = ({ steps, value }: Fault): number => 2 * steps.length + (value === undefined ? 0 : 1);
  return {
    expected,
    check(value, lenient) {
      let closest: Fault | undefined;
      let almost: Fault | undefined;
      for (const variant of variants) {
        const found = variant.check(value, lenient);
        if (!found) return undefined;
        // A later variant must not let a rounded integer through. Beyond 64 bits, a `number` was meant as a float.
        const isFloat = typeof value === "number" && Math.abs(value) > 2 ** 64;
        if (found.fix && !isFloat) return almost ?? found;
        // A later variant may take the value as it is.
        if (!isMismatch(found)) almost ??= found;
        const isTelling = found.steps.length > 0 || found.expected !== variant.expected();
        if (isTelling && (!closest || closeness(found) > closeness(closest))) closest = found;
      }
      return almost ?? closest ?? fault(expected(), value);
    },
  };
}

/** `null`, or what fits `rule`. */
export function nullable(rule: Rule): Rule {
  return anyOf([rule, among([null])]);
}

/** A variant, after the tags that lead to it. */
type Case = readonly [tags: readonly string[], rule: Rule];

/** A union whose variants differ in one member, and the variants that have no such tag. */
export function tagged(member: string, cases: readonly Case[], others: readonly Rule[]): Rule {
  const unknown = object({ [member]: leaf(listed(cases.flatMap(([tags]) => tags)), () => false) });
  const tagsOf = (value: unknown): string[] => {
    const tag = isObject(value) && own(value, member);
    return typeof tag === "string" ? [tag] : [];
  };
  return dispatch(tagsOf, cases, unknown, others);
}

/**
 * A union whose variants are objects of one member, named after the variant, or are just that name.
 * The members `beside` it, where it is flattened into a struct, name no variant.
 */
export function keyed(cases: readonly Case[], others: readonly Rule[], beside: readonly string[] = []): Rule {
  const known = cases.flatMap(([tags]) => tags);
  const unknown = leaf(`an object with ${known.length > 1 ? "" : "the member "}${listed(known)}`, () => false);
  const tagsOf = (value: unknown): string[] => {
    if (isObject(value)) return namesOf(value).filter((name) => !beside.includes(name));
    return typeof value === "string" ? [value] : [];
  };
  return dispatch(tagsOf, cases, unknown, others);
}

function dispatch(
  tagsOf: (value: unknown) => string[],
  cases: readonly Case[],
  unknown: Rule,
  others: readonly Rule[],
): Rule {
  const unlisted = anyOf([unknown, ...others]);
  return {
    expected: () => unlisted.expected(),
    check(value, lenient) {
      const given = tagsOf(value);
      const chosen = cases.filter(([tags]) => tags.some((tag) => given.includes(tag))).map(([, rule]) => rule);
      if (chosen.length === 0) return lenient && given.length > 0 ? undefined : unlisted.check(value, lenient);
      // Leniency must not let a broken known variant pass as some other one.
      const found = anyOf(chosen).check(value, lenient);
      if (!isMismatch(found)) return found;
      const other = anyOf(others).check(value, false);
      return isMismatch(other) ? found : other;
    },
  };
}
