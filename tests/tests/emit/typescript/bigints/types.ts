import type * as t from "./index.js";
import { isEntry, isKey } from "./index.js";

type Same<A, B> = [A, B] extends [B, A] ? true : false;
type All<Checks extends true[]> = Checks;

export type Checks = All<
  [
    Same<t.EntryId, bigint>,
    Same<t.Key, { id: bigint }>,
    Same<t.Entry["count"], number>,
    Same<t.Entry["parent"], bigint | null>,
    Same<t.Entry["links"], bigint[]>,
    Same<t.Entry["totals"][string], bigint>,
    Same<t.Entry["pair"], [number, bigint]>,
    Same<t.Entry["huge"], [bigint, bigint]>,
    Same<t.Entry["limit"], bigint>,
    Same<t.EntryInput["cap"], bigint | undefined>,
    Same<t.Amount, bigint | number | string>,
    Same<t.Event, { type: "Moved"; to: bigint } | { type: "Counted"; to: number }>,
    // A mark stops at another struct, whose default is then too large to fill in.
    Same<t.Plain, { id: number; limit?: number }>,
    Same<t.ClientRequests["remind"]["params"], { at: bigint; note?: string }>,
  ]
>;

/** A guard converts nothing, and says so. */
export function narrowed(value: unknown): [true, true] | undefined {
  if (!isKey(value) || !isEntry(value)) return undefined;
  return [true satisfies Same<typeof value.id, bigint | number>, true satisfies Same<typeof value.pair, [number, bigint | number]>];
}
