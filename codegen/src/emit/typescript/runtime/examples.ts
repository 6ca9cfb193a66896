/** Builds an example from its template, around the overrides that a test gives. */

import type { Parser } from "./parse.js";

/** Any part of a `T`, at any depth. `undefined` removes an optional member. */
export type Overrides<T> = T extends string | number | bigint | boolean | null | undefined
  ? T
  : T extends readonly (infer Item)[]
    ? Item[] extends T
      ? readonly Overrides<Item>[]
      : { readonly [Index in keyof T]: Overrides<T[Index]> }
    : T extends object
      ? { readonly [Name in keyof T]?: Overrides<T[Name]> | (undefined extends T[Name] ? undefined : never) }
      : T;

/**
 * Gives a new value each time. Overrides merge into objects, replace the items of lists and the entries of maps, and
 * choose among variants. What they leave out is completed. It throws a `MismatchError` if the result is not valid.
 */
export type Example<T> = (overrides?: Overrides<T>) => T;

/** A JSON value whose parts may be other types' examples, or come from the functions below. */
type Template = unknown;

type Members = { readonly [name: string]: unknown };

/** A part of a template that is more than a value. Every function in a template is one, or is an example. */
interface Part {
  /** Its value around `given`, which is `undefined` if nothing is overridden. */
  (given: unknown): unknown;
  /** How well `given` suits it. */
  readonly score: (given: unknown) => number;
  /** For a union: its variants. */
  readonly variants?: readonly Template[];
}

/** What an example has for the templates of other types. */
interface Nested {
  /** The example without its last check. */
  readonly part: Part;
  readonly isValid: (value: unknown) => boolean;
  /** The templates that `given` may be meant for, the most likely first. */
  readonly candidates: (given: unknown) => Template[];
}

const CONFLICT = -Infinity;

function part(complete: (given: unknown) => unknown, rate: (given: unknown) => number): Part {
  return Object.assign(complete, { score: rate });
}

/** The example of a type. Both arguments are called at first use, so that types may refer to each other. */
export function example<T>(parser: () => Parser<T>, template: () => Template): Example<T> {
  let made: Template;
  const own = (): Template => (made ??= template());
  const isValid = (value: unknown): boolean => !parser().check(value, false);
  const candidates = (given: unknown): Template[] => {
    const choices = partOf(own())?.variants;
    return choices ? ranked(choices, given) : [own()];
  };
  const complete = (given: unknown): unknown => {
    if (given === undefined) return build(own(), given);
    let first: unknown;
    // Last comes the override alone, for a whole value that does not agree with the example's members.
    for (const candidate of [...candidates(given), undefined]) {
      const value = build(candidate, given);
      if (isValid(value)) return value;
      first ??= value;
    }
    return first;
  };
  const rate = (given: unknown): number => (isContainer(given) ? score(own(), given) : isValid(given) ? 1 : CONFLICT);
  const nested: Nested = { part: part(complete, rate), isValid, candidates };
  // A parser may fill in a default that it shares between calls, so its result is copied.
  return Object.assign((given?: unknown) => build(undefined, parser()(complete(given))) as T, nested);
}

/** A `value` of the source in place of a type's example. That takes over if an override needs more, or another variant. */
export function instead(value: Template, type: Template): Template {
  const { isValid, candidates } = type as Nested;
  const keepsVariant = (given: unknown): boolean =>
    score(candidates(build(value, undefined))[0], given) >= score(candidates(given)[0], given);
  return part(
    (given) => {
      const merged = build(value, given);
      return given === undefined || (isValid(merged) && keepsVariant(given)) ? merged : build(type, given);
    },
    (given) => score(type, given),
  );
}

/** A member that tells variants apart. The example has the first value. */
export function tag(values: readonly unknown[]): Template {
  return part(
    (given) => build(values[0], given),
    (given) => (values.includes(given) ? 2 : CONFLICT),
  );
}

/** A member or item that is there only if it is overridden. */
export function absent(template: Template): Template {
  return part(
    (given) => (given === undefined ? undefined : build(template, given)),
    (given) => score(template, given),
  );
}

/** An object with named `members`, and with `entries` that give way to those of an override. */
export function map(members: Members, entries: Members, entry: Template): Template {
  const templateFor = (given: unknown): Members => ({
    ...(isObject(given) ? Object.fromEntries(Object.keys(given).map((name) => [name, entry])) : entries),
    ...members,
  });
  return part(
    (given) => build(templateFor(given), given),
    (given) => score(members, given),
  );
}

/** The first variant, or the one that suits an override best. */
export function variants(choices: readonly Template[]): Template {
  const choose = part(
    (given) => build(given === undefined ? choices[0] : ranked(choices, given)[0], given),
    (given) => choices.reduce((best: number, choice) => Math.max(best, score(choice, given)), CONFLICT),
  );
  return Object.assign(choose, { variants: choices });
}

/** The variants that `given` may be meant for, the most likely first. */
function ranked(choices: readonly Template[], given: unknown): Template[] {
  const scored = choices.map((choice) => ({ choice, points: score(choice, given) }));
  const possible = scored.filter(({ points }) => points !== CONFLICT).sort((a, b) => b.points - a.points);
  // If none suits it, the error should still be about the wrong member and not about a missing one.
  const known = (choice: Template): number => scoreOfNames(build(choice, undefined), given);
  return possible.length > 0 ? possible.map(({ choice }) => choice) : [...choices].sort((a, b) => known(b) - known(a));
}

/** Counts the members of `given` that `value` has too, and those that are equal twice. */
function scoreOfNames(value: unknown, given: unknown): number {
  if (!isObject(value) || !isObject(given)) return 0;
  const shared = Object.keys(given).filter((name) => has(value, name));
  return shared.length + shared.filter((name) => value[name] === given[name]).length;
}

/** Counts the members of `given` that the template knows. A tag that it does not take rules it out. */
function score(template: Template, given: unknown): number {
  if (template === undefined || given === undefined) return 0;
  const special = partOf(template);
  if (special) return given === null ? 0 : special.score(given);
  if (Array.isArray(template) && Array.isArray(given)) {
    return given.reduce((sum: number, item, index) => sum + score(itemOf(template, index), item), 0);
  }
  if (isObject(template) && isObject(given)) {
    const known = Object.keys(given).filter((name) => has(template, name));
    return known.reduce((sum, name) => sum + 1 + ofMember(template[name], given[name]), 0);
  }
  return isContainer(given) ? CONFLICT : 0;
}

/** A plain value in a member may stand for any JSON, so it rules nothing out. */
function ofMember(template: Template, given: unknown): number {
  return partOf(template) ? score(template, given) : Math.max(0, score(template, given));
}

/** A new value: `given`, completed from the template. With no template it is a copy. */
function build(template: Template, given: unknown): unknown {
  const special = partOf(template);
  if (special) return special(given);
  if (Array.isArray(given)) {
    const items = Array.isArray(template) ? template : [];
    return given.map((item, index) => (item === undefined ? item : build(itemOf(items, index), item)));
  }
  if (isObject(given)) return buildObject(isObject(template) ? template : {}, given);
  if (given !== undefined) return given;
  if (!Array.isArray(template)) return isObject(template) ? buildObject(template, {}) : template;
  return template.map((item) => build(item, undefined)).filter((item) => item !== undefined);
}

function buildObject(template: Members, given: Members): Members {
  const members = Object.keys({ ...template, ...given }).map((name): [string, unknown] => {
    const own = has(template, name) ? template[name] : undefined;
    if (!has(given, name)) return [name, build(own, undefined)];
    return [name, given[name] === undefined ? undefined : build(own, given[name])];
  });
  return Object.fromEntries(members.filter(([, value]) => value !== undefined));
}

function partOf(template: Template): Part | undefined {
  return typeof template === "function" ? ((template as Partial<Nested>).part ?? (template as Part)) : undefined;
}

function itemOf(items: readonly Template[], index: number): Template {
  return items[Math.min(index, items.length - 1)];
}

function has(object: Members, name: string): boolean {
  return Object.prototype.hasOwnProperty.call(object, name);
}

/** Whether it is an object that JSON could have, unlike a `Date` or a `Map`. */
function isObject(value: unknown): value is Members {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function isContainer(value: unknown): boolean {
  return Array.isArray(value) || isObject(value);
}
