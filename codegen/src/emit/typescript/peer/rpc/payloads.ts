import { MismatchError, UNCHECKED, type ParseOptions } from "../runtime/parse.js";
import { InvalidPayloadError } from "./errors.js";
import { isRecord, stepsOf, type Parser } from "./protocol.js";

/** By method, `true` for the whole payload, or JSON pointers in which `*` stands for any name or index. */
export type Relaxations<Method extends string = string> = {
  readonly [method in Method]?: true | readonly `/${string}`[] | undefined;
};

/** Gives the checked value of a received payload, or throws an `InvalidPayloadError`. */
export type ReadPayload = (parse: Parser, method: string, part: "params" | "result", payload: unknown) => unknown;

/** Makes the function that checks each payload. */
export function payloadReader(lenient: boolean, relax: Relaxations = {}): ReadPayload {
  const usual = { lenient };
  const relaxed = new Map<string, ParseOptions>();
  for (const [method, pointers] of Object.entries(relax)) {
    if (!pointers) continue;
    const paths = pointers === true ? [[]] : pointers.map(relaxedPath);
    relaxed.set(method, { lenient, mask: (payload) => paths.reduce(masked, payload) });
  }
  return (parse, method, part, payload) => {
    const options = (relaxed.size > 0 && relaxed.get(method)) || usual;
    try {
      return parse(payload, options);
    } catch (error) {
      try {
        // Some peers send `null` for a result with no required member.
        if (part === "result" && payload === null) return parse({}, options);
      } catch {
        // The first error names what was sent.
      }
      throw error instanceof MismatchError ? new InvalidPayloadError(method, part, payload, error) : error;
    }
  };
}

function relaxedPath(pointer: string): string[] {
  if (pointer.startsWith("/")) return stepsOf(pointer);
  throw new TypeError(`\`relax\` takes JSON pointers such as "/thread/cwd", and not ${JSON.stringify(pointer)}`);
}

/** A copy of `value` with `UNCHECKED` at the end of a path, even if the last member is absent. */
function masked(value: unknown, [step, ...rest]: readonly string[]): unknown {
  if (step === undefined) return UNCHECKED;
  const inner = (name: string, member: unknown): unknown =>
    step === "*" || step === name ? masked(member, rest) : member;
  if (Array.isArray(value)) return value.map((item, index) => inner(String(index), item));
  if (!isRecord(value)) return value;
  const members = Object.entries(value).map(([name, member]) => [name, inner(name, member)]);
  if (rest.length === 0 && step !== "*") members.push([step, UNCHECKED]);
  return Object.fromEntries(members);
}
