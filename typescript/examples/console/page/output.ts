// The end of a command's output, in whole lines, with a count of the rest.

import type { v2 } from "wiredrift-protocol/app-server";

export const KEPT_LINES = 5000;
export const KEPT_CHARACTERS = 200_000;

export class Output {
  text = "";
  omittedLines = 0;

  static of({ aggregatedOutput, omittedLines }: v2.CommandExecutionItem): Output {
    const text = aggregatedOutput ?? "";
    const output = new Output();
    // Output that the host has cut begins with a note, in place of which the page shows the count.
    output.append(omittedLines == null ? text : text.slice(text.indexOf("\n") + 1), omittedLines);
    return output;
  }

  /** Adds text. If there is a `gap` of some lines before it, what came earlier is dropped too. */
  append(delta: string, gap?: number | null): void {
    if (gap != null) {
      this.omittedLines += gap + this.text.split("\n").length - 1;
      this.text = "";
    }
    const lines = (this.text + delta).split(/(?<=\n)/);
    let first = lines.length - 1;
    let size = lines[first]?.length ?? 0;
    while (first > 0 && lines.length - first < KEPT_LINES) {
      size += lines[first - 1]?.length ?? 0;
      if (size > KEPT_CHARACTERS) break;
      first--;
    }
    const kept = lines.slice(first).join("");
    this.omittedLines += first;
    this.text = kept.length > KEPT_CHARACTERS ? `…${kept.slice(1 - KEPT_CHARACTERS)}` : kept;
  }
}
