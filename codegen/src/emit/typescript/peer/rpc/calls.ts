import { ProtocolError, RpcError, TimeoutError } from "./errors.js";
import type { ReadPayload } from "./payloads.js";
import { isRecord, unchecked, type Parser } from "./protocol.js";

/** When to stop waiting for a reply. */
export interface RequestOptions {
  /** Rejects the call with the signal's reason. */
  signal?: AbortSignal | undefined;
  /** Rejects the call with a `TimeoutError`. It overrides the option of that name; `Infinity` is none. */
  timeoutMs?: number | undefined;
}

interface Call {
  readonly method: string;
  readonly parse: Parser;
  readonly resolve: (result: unknown) => void;
  readonly reject: (error: unknown) => void;
  timer?: ReturnType<typeof setTimeout>;
  unwatch?: () => void;
}

/** `setTimeout` fires at once for anything longer. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** The requests that wait for a reply. */
export class Calls {
  readonly #pending = new Map<unknown, Call>();
  readonly #read: ReadPayload;

  /** `read` checks each result. */
  constructor(read: ReadPayload = (_parse, _method, _part, payload) => payload) {
    this.#read = read;
  }

  /** Waits for the reply to request `id`. `onAbandoned` is called if the call is aborted or times out. */
  expect(
    id: unknown,
    method: string,
    parse: Parser = unchecked,
    { signal, timeoutMs }: RequestOptions,
    onAbandoned?: () => void,
  ): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const call: Call = { method, parse, resolve, reject };
      const abandon = (reason: unknown): void => {
        this.reject(id, reason);
        onAbandoned?.();
      };
      this.#pending.set(id, call);
      if (timeoutMs !== undefined && timeoutMs <= LONGEST_TIMEOUT_MS) {
        call.timer = setTimeout(() => abandon(new TimeoutError(method, timeoutMs)), timeoutMs);
      }
      if (signal) {
        const abort = (): void => abandon(signal.reason);
        signal.addEventListener("abort", abort);
        call.unwatch = () => signal.removeEventListener("abort", abort);
      }
    });
  }

  /** Settles the call that a reply belongs to, and says whether one was still waiting. */
  settle(reply: Record<string, unknown>): boolean {
    const call = this.#take(reply["id"]);
    if (!call) return false;
    try {
      if (reply["error"] != null) throw errorOf(reply["error"]);
      if (!("result" in reply))
        throw new ProtocolError(`the reply to \`${call.method}\` has no result or error`);
      call.resolve(this.#read(call.parse, call.method, "result", reply["result"]));
    } catch (error) {
      call.reject(error);
    }
    return true;
  }

  /** The method of a call that still waits. */
  methodOf(id: unknown): string | undefined {
    return this.#pending.get(id)?.method;
  }

  /** Resolves one call with no check, and says whether it was still waiting. */
  resolve(id: unknown, result: unknown): boolean {
    const call = this.#take(id);
    call?.resolve(result);
    return call !== undefined;
  }

  /** Rejects one call, if it still waits. */
  reject(id: unknown, error: unknown): void {
    this.#take(id)?.reject(error);
  }

  /** Rejects every call. */
  rejectAll(error: Error): void {
    for (const id of this.#pending.keys()) this.reject(id, error);
  }

  #take(id: unknown): Call | undefined {
    const call = this.#pending.get(id);
    if (!call) return undefined;
    this.#pending.delete(id);
    clearTimeout(call.timer);
    call.unwatch?.();
    return call;
  }
}

/** Converts the `error` member of a reply to an exception. */
export function errorOf(error: unknown): RpcError | ProtocolError {
  if (isRecord(error) && typeof error["code"] === "number" && typeof error["message"] === "string") {
    return new RpcError(error["code"], error["message"], error["data"]);
  }
  return new ProtocolError("an error reply has no code or no message", { cause: error });
}
