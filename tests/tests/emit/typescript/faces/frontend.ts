// A frontend that was written for the earlier version. It must compile against the later one too.

import type { Client } from "./client.js";
import { type Containers, type External, type Internal, type Level, type Note, type LevelInput } from "./index.js";
import { type NoteInput, type Query, type Skipped, type Untagged, parseSettings } from "./index.js";

const note: Note = { id: 1, tags: [], text: "", score: 0, owner: null };
const loose: NoteInput = { id: 1, tags: [], text: "", score: 0 };
export const ofRust: LevelInput = { draft: true };
export const query: Query = { limit: 1, like: loose };
export const labels: Record<Level, string> = { Low: "low", High: "high" };

export const size = (json: unknown): number => parseSettings(json).note.text.length;
export const listed = ({ list, flag }: Skipped): number => (flag ? list.length : 0);
export const third = ({ short }: Containers): string => short[2].text + short[1].toFixed();
export const named = (value: Untagged): string => (typeof value === "object" && "name" in value ? value.name : "");

export function internal(value: Internal): number {
  switch (value.type) {
    case "Inline":
      return value.n;
    case "Wrapped":
      return value.tags.length + value.score;
    case "Unit":
      return 0;
  }
}

export function external(value: External): string {
  if (value === "Unit") return value;
  return "Inline" in value ? value.Inline.n.toFixed() : value.Pair[0].toFixed() + labels[value.Pair[1]];
}

export async function run(client: Client): Promise<string[]> {
  client.on("changed", internal);
  client.handle("review", (params) => (params.text.length > 0 ? params : loose));
  const found = await client.request("find", { limit: 1, like: note });
  const notes = await client.request("put", found ?? loose);
  return notes.map(({ text, score, tags, owner }) => text + score.toFixed() + tags.join() + (owner === null ? "" : owner));
}
