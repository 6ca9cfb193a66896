/** How to read and write the frames that can have a `bigint`. */
export interface ExactJson {
  /** The methods of those frames. */
  readonly methods: ReadonlySet<string>;
  /** Reads `text` with no rounding. `rounded` is what `JSON.parse` gave for it. */
  parse(text: string, rounded: unknown): unknown;
  stringify(value: unknown): string;
}

/** Picks between the built-in JSON functions and the exact ones, which are slower. */
export class JsonCodec {
  readonly #exact: ExactJson | undefined;

  constructor(exact: ExactJson | undefined) {
    this.#exact = exact;
  }

  /** The text of a frame or a payload of `method`. */
  stringify(method: string, value: unknown): string {
    return this.#exact?.methods.has(method) ? this.#exact.stringify(value) : JSON.stringify(value);
  }

  /** The exact value of a frame, given what `JSON.parse` made of it and how to find the method of a message. */
  exactly(text: string, rounded: unknown, methodOf: (message: unknown) => unknown): unknown {
    const exact = this.#exact;
    const isNeeded = (message: unknown): boolean => exact?.methods.has(methodOf(message) as string) === true;
    if (!Array.isArray(rounded)) return isNeeded(rounded) ? exact?.parse(text, rounded) : rounded;
    if (!rounded.some(isNeeded)) return rounded;
    const batch = exact?.parse(text, rounded) as unknown[];
    return rounded.map((message: unknown, index) => (isNeeded(message) ? batch[index] : message));
  }

  /** A copy of params that later changes to them do not reach. */
  snapshot(method: string, params: unknown): unknown {
    if (params === undefined) return undefined;
    const text = this.stringify(method, params);
    return this.exactly(text, JSON.parse(text), () => method);
  }
}
