import type { ParseOptions } from "../runtime/parse.js";
import type { Framing, Side } from "./transport.js";

/** Pairs a reply with its request. Each side numbers its own. */
export type RequestId = string | number | null;

/** A protocol's four maps from a method to its `params` and `result`: what one side sends, and what its peer does. */
export interface Methods {
  requests: object;
  notifications: object;
  peerRequests: object;
  peerNotifications: object;
}

/** The names in a map of methods. */
export type NameIn<Map> = keyof Map & string;

/** The params of an entry in a map of methods. */
export type ParamsOf<Entry> = Entry extends { params?: unknown } ? Entry["params"] : undefined;

/** The result of an entry in a map of methods. */
export type ResultOf<Entry> = Entry extends { result: infer Result } ? Result : unknown;

/** Some notifications of a map, as a union that `method` narrows. */
export type NotificationOf<Map, Method extends keyof Map> = Method extends unknown
  ? { method: Method; params: ParamsOf<Map[Method]> }
  : never;

/** The methods in a map whose entries have this shape. */
export type Having<Map, Shape> = {
  [Method in NameIn<Map>]: Map[Method] extends Shape ? Method : never;
}[NameIn<Map>];

/** The type of a subscription's items. */
export type ItemOf<Entry> = Entry extends { item: infer Item } ? Item : never;

/** A map of methods in which some have only the named form of their params. See {@link byName}. */
export type ByName<Map, Methods> = {
  [Method in keyof Map]: Method extends Methods
    ? { [Part in keyof Map[Method]]: Part extends "params" ? Exclude<Map[Method][Part], readonly unknown[]> : Map[Method][Part] }
    : Map[Method];
};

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
export type Parser = (value: unknown, options: ParseOptions) => unknown;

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

/** What one side knows of its protocol at run time. */
export interface Protocol {
  readonly side: Side;
  /** The parser of the result of each request that it sends. */
  readonly results: ReadonlyMap<string, Parser>;
  /** The parser of the params of each request that it receives. */
  readonly requests: ReadonlyMap<string, Parser>;
  /** The parser of the params of each notification that it receives. */
  readonly notifications: ReadonlyMap<string, Parser>;
  /** How a stream is cut into frames, unless each is a line. */
  readonly framing?: Framing;
  /** How it cancels a request, if it can. */
  readonly cancellation?: Cancellation;
  /** How its peer cancels a request, if that can. */
  readonly peerCancellation?: Cancellation;
  /** The request that is answered with `{}` unless it has a handler. */
  readonly ping?: string;
  /** The members that it must write in every result, for a handler that leaves them out. */
  readonly resultDefaults?: object;
  /** Whether a frame must be one message. */
  readonly noBatches?: boolean;
  /** The member of the params that makes a request a task. */
  readonly taskMember?: string;
  /** The parser of the result of each request that can be a task, when it is one. */
  readonly taskResults?: ReadonlyMap<string, Parser>;
}

/** The parser of a payload whose type the protocol leaves open. */
export const unchecked: Parser = (value) => value;

/** The parser of a method that has no params. What a newer peer puts there is dropped. */
export const absent: Parser = () => undefined;

/** Extends a parser to params that are left out, which some peers write as `null`. */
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

/** Extends a parser to take absent or `null` params as `{}`, as a `protocol!` table does. */
export function orEmpty(parse: Parser): Parser {
  return (value, options) => {
    try {
      return parse(value, options);
    } catch (error) {
      if (value == null) return parse({}, options);
      throw error;
    }
  };
}

/** For params that may come by position or by name, gives them by name. */
export function byName(names: readonly string[], parse: Parser): Parser {
  return (value, options) => {
    const params = parse(value, options);
    if (!Array.isArray(params)) return params;
    return Object.fromEntries(names.slice(0, params.length).map((name, index) => [name, params[index]]));
  };
}

/** Whether a JSON value is an object. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at the end of a path of member names, if there is one. */
export function valueAt(value: unknown, path: readonly string[]): unknown {
  return path.reduce((outer, name) => (isRecord(outer) && Object.hasOwn(outer, name) ? outer[name] : undefined), value);
}

/** The names and indexes of a JSON pointer. */
export function stepsOf(pointer: string): string[] {
  const steps = pointer.split("/").slice(1);
  return steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
}
