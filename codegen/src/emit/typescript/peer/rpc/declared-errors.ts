import type { RequestOptions } from "./calls.js";
import { Connection } from "./connection.js";
import { RpcError } from "./errors.js";
import { unchecked, type Having, type NameIn, type Parser, type Protocol } from "./protocol.js";

/** What is known of a declared error at run time. */
export interface Declaration {
  readonly kind: string;
  readonly code: number;
  readonly message: string;
  /** The parser of its `data`, if it has any. */
  readonly parse?: Parser;
}

/** A protocol whose requests declare errors. */
export interface ProtocolWithErrors extends Protocol {
  /** The errors of each request that this side sends. */
  readonly errors: ReadonlyMap<string, readonly Declaration[]>;
  /** The errors of each request that it receives. */
  readonly handlerErrors: ReadonlyMap<string, readonly Declaration[]>;
}

/** An error reply that its method declares. */
export class DeclaredError<Method = string, Kind = string> extends RpcError {
  /** The method that was called. */
  readonly method: Method;
  /** The error's name in the protocol. */
  readonly kind: Kind;

  constructor(method: Method, kind: Kind, code: number, message: string, data: unknown) {
    super(code, message, data);
    this.method = method;
    this.kind = kind;
  }
}

/** The methods in a map of requests that declare errors. */
export type Failing<Requests> = Having<Requests, { errors: object }>;

type ErrorsIn<Entry> = Entry extends { errors: infer Errors } ? Errors : never;

/** The names of the errors that a method declares. */
export type KindOf<Requests, Method extends keyof Requests> = Method extends unknown
  ? NameIn<ErrorsIn<Requests[Method]>>
  : never;

/** The errors of some methods and kinds, as a union. */
export type ErrorOf<Requests, Method extends keyof Requests, Kind> = Method extends unknown
  ? Kind extends keyof ErrorsIn<Requests[Method]>
    ? DeclaredError<Method, Kind> & Readonly<ErrorsIn<Requests[Method]>[Kind]>
    : never
  : never;

/** The type of `isErrorOf`. */
export type Guard<Requests> = <
  Method extends Failing<Requests> = Failing<Requests>,
  Kind extends KindOf<Requests, Method> = KindOf<Requests, Method>,
>(
  error: unknown,
  method?: Method,
  kind?: Kind,
) => error is ErrorOf<Requests, Method, Kind>;

/** An error's `data` as an argument, which is optional where it has no type, and then its message. */
type Details<Error> = Error extends { data: infer Data }
  ? unknown extends Data
    ? [data?: unknown, message?: string]
    : [data: Data, message?: string]
  : never;

/** The type of `declaredError`. */
export type Maker<Requests> = <Method extends Failing<Requests>, Kind extends KindOf<Requests, Method>>(
  method: Method,
  kind: Kind,
  ...details: Details<ErrorOf<Requests, Method, Kind>>
) => RpcError;

/** Whether an error is a declared one, of this method and kind where they are given. */
export function isErrorOf(error: unknown, method?: string, kind?: string): boolean {
  return (
    error instanceof DeclaredError &&
    (method === undefined || error.method === method) &&
    (kind === undefined || error.kind === kind)
  );
}

/** Gives the function that makes the errors that handlers throw. */
export function maker(
  protocol: ProtocolWithErrors,
): (method: string, kind: string, ...details: unknown[]) => RpcError {
  return (method, kind, data, message) => {
    const declared = protocol.handlerErrors.get(method)?.find((error) => error.kind === kind);
    if (!declared) throw new TypeError(`\`${method}\` declares no error \`${kind}\``);
    return new RpcError(declared.code, String(message ?? declared.message), data);
  };
}

/** A connection whose calls reject with a `DeclaredError` where the reply is one. */
export class ConnectionWithErrors<Of extends ProtocolWithErrors = ProtocolWithErrors> extends Connection<Of> {
  override request(method: string, params: unknown, options?: RequestOptions): Promise<unknown> {
    const reply = super.request(method, params, options);
    const declared = this.owner.settings.protocol.errors.get(method);
    if (!declared) return reply;
    return reply.catch((error: unknown) => {
      // A signal's reason may be an `RpcError` too, as when a handler's request is cancelled.
      const isReply = error instanceof RpcError && error !== options?.signal?.reason;
      throw (isReply && recognize(method, declared, error)) || error;
    });
  }
}

/** How well a reply's `data` suits a declaration, and the value to deliver. 0 is not at all. */
interface Fit {
  readonly rank: number;
  readonly data: unknown;
}

/** Picks the declaration by code, then by message, then by `data`. It never guesses between equals. */
function recognize(method: string, declared: readonly Declaration[], reply: RpcError): RpcError | undefined {
  const withCode = declared.filter(({ code }) => code === reply.code);
  const named = best(withCode, ({ message }) => matchingLength(message, reply.message));
  const fits = named.map((error) => ({ kind: error.kind, ...fit(error, reply.data, named.length === 1) }));
  const [found, ...equals] = best(fits, ({ rank }) => rank);
  if (!found?.rank || equals.length > 0) return undefined;
  const error = new DeclaredError(method, found.kind, reply.code, reply.message, found.data);
  if (reply.status !== undefined) error.status = reply.status;
  return error;
}

function best<T>(items: readonly T[], score: (item: T) => number): T[] {
  const highest = Math.max(...items.map(score));
  return items.filter((item) => score(item) === highest);
}

/** The length of a declared message up to a placeholder such as `${id}`, if `message` starts with that, or 0. */
function matchingLength(declared: string, message: string): number {
  const [start = ""] = declared.split(/\$?\{/, 1);
  return message.startsWith(start) ? start.length : 0;
}

function fit({ parse }: Declaration, data: unknown, isAlone: boolean): Fit {
  if (!parse) return { rank: data == null ? 4 : Number(isAlone), data };
  if (parse === unchecked) return { rank: 1, data };
  // An exact fit comes first, since a lenient parser also takes the tag of another error's data.
  for (const lenient of [false, true]) {
    try {
      return { rank: lenient ? 2 : 3, data: parse(data ?? null, { lenient }) };
    } catch {
      // It may fit in the next way, or fit another error.
    }
  }
  return { rank: 0, data };
}
