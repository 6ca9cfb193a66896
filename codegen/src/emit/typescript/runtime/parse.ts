/** What every `parse` function takes and throws. */

import { isObject } from "./json.js";

/** How strictly a value is parsed. */
export interface ParseOptions {
  /**
   * Lets through what a newer peer may send: an unknown member, enum value, variant or method.
   * A member that is missing or of the wrong type is still an error.
   */
  readonly lenient?: boolean | undefined;
  /** Gives the copy of the value that is checked in its place. The option `relax` of a client sets it. */
  readonly mask?: ((value: unknown) => unknown) | undefined;
}

/** In a masked copy, stands for a member or an item that is not checked. */
export const UNCHECKED: unique symbol = /* @__PURE__ */ Symbol();

/** Member names and indexes, from the innermost out. */
type Steps = (string | number)[];

/** Where and how a value fails to match its type. */
export interface Fault {
  readonly steps: Steps;
  readonly expected: string;
  readonly value: unknown;
  /** Set if the value is valid, but has an integer that may be rounded: how to keep its digits. */
  readonly fix?: string;
  /** Set if the value is valid once the `bigint` at each of these places is a `number`. */
  readonly floats?: Steps[];
}

/** Finds out why a value does not fit. */
export interface Rule {
  /** What fits, in words. */
  expected(): string;
  /** The first fault of the value, if it has one. */
  check(value: unknown, lenient: boolean): Fault | undefined;
}

/** Returns the value it is given, typed, or throws a {@link MismatchError}. */
export interface Parser<T, Input = unknown> extends Rule {
  (value: unknown, options?: ParseOptions): T;
  /** Makes it a Standard Schema, which libraries for forms, routes and RPC accept. */
  readonly "~standard": Standard<T, Input>;
}

/** Version 1 of Standard Schema. Its `libraryOptions` are {@link ParseOptions}. */
export interface Standard<T, Input> {
  readonly version: 1;
  readonly vendor: string;
  readonly validate: (
    value: unknown,
    options?: { readonly libraryOptions?: Record<string, unknown> | undefined } | undefined,
  ) =>
    | { readonly value: T; readonly issues?: undefined }
    | { readonly issues: readonly { readonly message: string; readonly path: readonly (string | number)[] }[] };
  /** Only for the compiler. */
  readonly types?: { readonly input: Input; readonly output: T } | undefined;
}

/** The Standard Schema of the values that fit `rule`, which it passes through `finish`. */
export function standard<T, Input>(rule: Rule, finish = (value: unknown): unknown => value): Standard<T, Input> {
  return {
    version: 1,
    vendor: "wiredrift",
    validate(value, options) {
      const lenient = options?.libraryOptions?.["lenient"] === true;
      let found: Fault | undefined;
      while ((found = rule.check(value, lenient))?.floats) value = withFloats(value, found.floats);
      if (!found) return { value: finish(value) as T };
      return { issues: [{ message: explain(found), path: found.steps.reverse() }] };
    },
  };
}

/** A copy of `value` with a `number` for the `bigint` at each place. */
export function withFloats(value: unknown, places: readonly Steps[]): unknown {
  type Container = { [step: string | number]: unknown };
  const root: Container = { value };
  const copies = new Set<unknown>();
  for (const steps of places) {
    let outer = root;
    let step: string | number = "value";
    for (const next of [...steps].reverse()) {
      const inner = outer[step] as Container;
      if (!copies.has(inner)) copies.add((outer[step] = Array.isArray(inner) ? [...inner] : { ...inner }));
      [outer, step] = [outer[step] as Container, next];
    }
    outer[step] = Number(outer[step]);
  }
  return root["value"];
}

function explain({ expected, value, fix }: Fault): string {
  return `expected ${expected}, found ${describe(value)}${fix ? `; ${fix}` : ""}`;
}

/** A value does not have the type that it was parsed as. */
export class MismatchError extends Error {
  override readonly name: string = "MismatchError";
  /** Where, as a JSON pointer such as `/turn/items/0/id`. Empty for the value itself. */
  readonly path: string;
  /** What should be there, such as `a string or null`. */
  readonly expected: string;
  /** What is there, such as `42`, `an array` or `nothing`. */
  readonly found: string;

  constructor(type: string, fault: Fault) {
    const escaped = fault.steps.map((step) => `/${String(step).replace(/~/g, "~0").replace(/\//g, "~1")}`);
    const path = escaped.reverse().join("");
    super(`invalid ${type}${path && ` at ${path}`}: ${explain(fault)}`);
    this.path = path;
    this.expected = fault.expected;
    this.found = describe(fault.value);
  }
}

const LONGEST_QUOTE = 60;

/** Whether the value is a `bigint` that a `number` may not hold exactly. */
export function isLong(value: unknown): boolean {
  return typeof value === "bigint" && !Number.isSafeInteger(Number(value));
}

/** A value in a few words. */
export function describe(value: unknown): string {
  if (value === undefined) return "nothing";
  if (isObject(value)) return "an object";
  if (Array.isArray(value)) return `an array of length ${value.length}`;
  if (typeof value === "string") {
    return JSON.stringify(value.length > LONGEST_QUOTE ? `${value.slice(0, LONGEST_QUOTE)}…` : value);
  }
  if (isLong(value)) return String(value);
  return value === null || typeof value === "number" || typeof value === "boolean"
    ? String(value)
    : `a ${typeof value}`;
}
