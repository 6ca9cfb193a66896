/** A matcher for the patterns on which `RegExp` can backtrack for a very long time. It follows all paths at once. */

import type { Test } from "./json.js";

/** Ranges of code points, in order. */
type Ranges = readonly (readonly [first: number, last: number])[];

/** A parsed pattern. */
export type Tree =
  | readonly ["class", Ranges]
  | readonly ["start" | "end"]
  | readonly ["sequence" | "either", readonly Tree[]]
  | readonly [kind: "repeat", inner: Tree, least: number, most: number | null]
  | readonly [kind: "ahead" | "behind", inner: Tree, wanted: boolean];

/** Goes on to each of `next`, if its condition holds. */
interface Step {
  readonly next: Step[];
  /** Takes one of these characters. */
  readonly ranges: Ranges | undefined;
  readonly holds: ((position: number) => boolean) | undefined;
  /** The last round that visited it. */
  seen: number;
}

/** The pattern or a look-around, and the positions of the current text at which it matches. */
interface Pass {
  readonly start: Step;
  readonly isBackward: boolean;
  ends: Uint8Array;
}

const MOST_STEPS = 1 << 21;

/**
 * A test for strings in which the pattern matches. For a pattern with a back-reference, `tree` matches too much, and
 * `RegExp` then confirms a match with `source`.
 */
export function linearPattern(tree: Tree, source?: string): Test {
  const confirm = source === undefined ? undefined : new RegExp(source, "u");
  const matchers: ((text: readonly number[]) => boolean)[] = [];
  return (value) => {
    if (typeof value !== "string") return false;
    const text = Array.from(value, (character) => character.codePointAt(0) ?? 0);
    const bits = 32 - Math.clz32(text.length);
    return (matchers[bits] ??= compile(tree, 2 ** bits))(text) && (confirm?.test(value) ?? true);
  };
}

/** A matcher for texts shorter than `limit`, which spares it the copies for any greater count. */
function compile(whole: Tree, limit: number): (text: readonly number[]) => boolean {
  let [size, round, length] = [0, 0, 0];
  const step = (next: Step[], ranges?: Ranges, holds?: (position: number) => boolean): Step => {
    if (++size > MOST_STEPS) throw new RangeError("a pattern repeats too often to check a string this long");
    return { next, ranges, holds, seen: 0 };
  };
  const accept = step([]);
  const passes = new Map<Tree, Pass>();
  const pass = (tree: Tree, isBackward: boolean): Pass => {
    const made = passes.get(tree) ?? { start: add(tree, accept, isBackward), isBackward, ends: new Uint8Array() };
    passes.set(tree, made);
    return made;
  };

  function add(tree: Tree, next: Step, isBackward: boolean): Step {
    switch (tree[0]) {
      case "class":
        return step([next], tree[1]);
      case "start":
      case "end":
        return step([next], undefined, (position) => position === (tree[0] === "start" ? 0 : length));
      case "sequence": {
        const prepend = (later: Step, part: Tree): Step => add(part, later, isBackward);
        return isBackward ? tree[1].reduce(prepend, next) : tree[1].reduceRight(prepend, next);
      }
      case "either":
        return step(tree[1].map((option) => add(option, next, isBackward)));
      case "repeat": {
        const [, inner, least, most] = tree;
        let start = step([next]);
        if (most === null || most >= limit) start.next.push(add(inner, start, isBackward));
        else for (let count = least; count < most; count++) start = step([next, add(inner, start, isBackward)]);
        for (let count = Math.min(least, limit); count > 0; count--) start = add(inner, start, isBackward);
        return start;
      }
      case "ahead":
      case "behind": {
        // Read backward, a look-ahead ends at each position where it holds.
        const look = pass(tree[1], tree[0] === "ahead");
        return step([next], undefined, (position) => (look.ends[position] === 1) === tree[2]);
      }
    }
  }

  function sweep({ start, isBackward }: Pass, text: readonly number[]): Uint8Array {
    const ends = new Uint8Array(length + 1);
    let [pending, later]: [Step[], Step[]] = [[], []];
    for (let count = 0; count <= length; count++) {
      const position = isBackward ? length - count : count;
      const character = count < length ? (text[isBackward ? position - 1 : position] ?? -1) : -1;
      round++;
      for (let at: Step | undefined = start; at; at = pending.pop()) {
        if (at.seen === round) continue;
        at.seen = round;
        if (at === accept) ends[position] = 1;
        else if (at.ranges ? contains(at.ranges, character) : (at.holds?.(position) ?? true)) {
          for (const next of at.next) (at.ranges ? later : pending).push(next);
        }
      }
      [pending, later] = [later, pending];
    }
    return ends;
  }

  const main = pass(whole, false);
  return (text) => {
    length = text.length;
    // Each look-around comes after those inside it, and the pattern itself is last.
    for (const each of passes.values()) each.ends = sweep(each, text);
    return main.ends.includes(1);
  };
}

function contains(ranges: Ranges, character: number): boolean {
  for (const range of ranges) {
    if (character <= range[1]) return character >= range[0];
  }
  return false;
}
