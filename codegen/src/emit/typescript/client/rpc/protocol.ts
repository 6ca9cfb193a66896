import { MismatchError } from "../runtime/parse.js";
import { InvalidPayloadError } from "./errors.js";
import type { Framing } from "./transport.js";

/** Pairs a reply with its request. Each side numbers its own. */
export type RequestId = string | number | null;

/** A protocol's four maps from a method to its `params` and `result`. */
export interface Methods {
  clientRequests: object;
  clientNotifications: object;
  serverRequests: object;
  serverNotifications: object;
}

/** The names in a map of methods. */
export type NameIn<Map> = keyof Map & string;

/** The params of an entry in a map of methods. */
export type ParamsOf<Entry> = Entry extends { params?: unknown } ? Entry["params"] : undefined;

/** The result of an entry in a map of methods. */
export type ResultOf<Entry> = Entry extends { result: infer Result } ? Result : unknown;

/** The `params` that make a request a task, and its `result` then. `never` if it cannot be one. */
export type TaskOf<Entry> = Entry extends { task: infer Task } ? Task : never;

/** The methods that anybody may add to a protocol. Their payloads are not checked. */
export type Extensions<Prefix extends string> = {
  [method in `${Prefix}${string}`]: { params?: unknown; result: unknown };
};

/** A method's params as an argument, which is optional where they are, and then `Rest`. */
export type ArgumentsOf<Entry, Rest extends unknown[] = []> = Entry extends { params: infer Params }
  ? [params: Params, ...rest: Rest]
  : [params?: ParamsOf<Entry>, ...rest: Rest];

/** Gives back a payload that fits its type, or throws a `MismatchError`. */
export type Parser = (value: unknown, options: { lenient: boolean }) => unknown;

/** A notification that cancels a request. */
export interface Cancellation {
  /** Its name. */
  readonly method: string;
  /** The member of its params that contains the request's id. */
  readonly member: string;
  /** Whether the request must still get a reply. */
  readonly needsReply: boolean;
  /** Whether its params need more than the id, so that only the caller can send it. */
  readonly isManual?: boolean;
  /** The requests that are never cancelled. */
  readonly except?: readonly string[];
  /** If set, the id is that of the other side's request of this method, which then gets no reply. */
  readonly revokes?: string;
}

/** What a client knows of its protocol at run time. */
export interface Protocol {
  /** The parser of each client request's result. */
  readonly results: ReadonlyMap<string, Parser>;
  /** The parser of each server request's params. */
  readonly serverRequests: ReadonlyMap<string, Parser>;
  /** The parser of each server notification's params. */
  readonly serverNotifications: ReadonlyMap<string, Parser>;
  /** How a stream is cut into frames, unless each is a line. */
  readonly framing?: Framing;
  /** How the client cancels a request, if it can. */
  readonly clientCancellation?: Cancellation;
  /** How the server cancels a request, if it can. */
  readonly serverCancellation?: Cancellation;
  /** The request that is answered with `{}` unless it has a handler. */
  readonly ping?: string;
  /** Whether a frame must be one message. */
  readonly noBatches?: boolean;
  /** The member of the params that makes a request a task. */
  readonly taskMember?: string;
  /** The parser of the result of each client request that can be a task, when it is one. */
  readonly taskResults?: ReadonlyMap<string, Parser>;
}

/** The parser of a payload whose type the protocol leaves open. */
export const unchecked: Parser = (value) => value;

/** The parser of a method that has no params. What a newer server puts there is dropped. */
export const absent: Parser = () => undefined;

/** Extends a parser to params that are left out, which some servers write as `null`. */
export function optional(parse: Parser): Parser {
  return (value, options) => {
    if (value === undefined) return undefined;
    try {
      return parse(value, options);
    } catch (error) {
      if (value === null) return undefined;
      throw error;
    }
  };
}

const LENIENT = { lenient: true };

/** Validates a payload from the server, but allows what a newer server may have added. */
export function read(parse: Parser, method: string, part: "params" | "result", payload: unknown): unknown {
  try {
    return parse(payload, LENIENT);
  } catch (error) {
    try {
      // Some servers send `null` for a result with no required member.
      if (part === "result" && payload === null) return parse({}, LENIENT);
    } catch {
      // The first error names what was sent.
    }
    throw error instanceof MismatchError ? new InvalidPayloadError(method, part, payload, error) : error;
  }
}

/** Whether a JSON value is an object. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
