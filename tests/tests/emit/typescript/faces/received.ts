// What the types promise, and what they must not.

import type * as t from "./index.js";
import { isNote, isQuery, parseQuery } from "./index.js";

// The name `LevelInput` is taken.
export const level: t.LevelInput_ = "lo";
export const thrown: t.ServerRequests["review"]["errors"]["Conflict"]["data"] = { id: 1, body: "", score: 1 };
export const got = (data: t.ClientRequests["put"]["errors"]["Conflict"]["data"]): string[] => data.tags;
export const sent: t.NoteInput = { id: 1, body: "", points: 1 };
// @ts-expect-error: serde does not read `null` for a float.
export const refused: t.NoteInput = { id: 1, text: "", score: null };
// @ts-expect-error: a type that only the client sends has one face.
export type Missing = t.QueryInput;
export const query = (json: unknown): t.Query => (isQuery(json) ? json : parseQuery(json));

export function guarded(json: unknown): unknown {
  if (!isNote(json)) return undefined;
  // @ts-expect-error: a guard fills nothing in.
  const { length } = json.tags;
  // @ts-expect-error: it accepts the `null` that stands for NaN.
  return json.score === undefined ? length : json.score.toFixed();
}

// @ts-expect-error: the default differs on each call.
export const fresh = (value: t.Fresh): number => value.id;
// @ts-expect-error: several values are skipped.
export const count = (value: t.Skipped): number => value.count;
export const never = (value: t.Options): [t.Note | undefined, number | undefined] => [value.a, value.ratio];
export const caught = (value: t.Caught): "Known" | "Unknown" => value.type;
export const split = (value: t.Split): [string, string, string | null] => [value.firstName, value.lastName, value.nickName];
export const generic = (value: t.Generic): t.Note[] => value.page.items;
