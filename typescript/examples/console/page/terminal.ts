// Shows output as a terminal would, with its colours and overwritten lines. xterm.js does the emulation.

import { Terminal, type IBufferCell } from "@xterm/headless";
import { KEPT_LINES } from "./output.js";

const RESET = "\x1bc";

// The scrollback has room for the lines that wrap.
const terminal = new Terminal({
  cols: 200,
  scrollback: 3 * KEPT_LINES,
  convertEol: true,
  allowProposedApi: true,
});
// Output may not erase the screen or switch to another, nor repeat an action billions of times.
for (const final of "JLMSTIZb") terminal.parser.registerCsiHandler({ final }, () => true);
for (const final of "Jh") terminal.parser.registerCsiHandler({ prefix: "?", final }, () => true);

/** Replaces the content of `element`. Calls take effect in their order. */
export function render(text: string, element: HTMLElement): void {
  // Most output has no control codes, and then keeps its tabs.
  const isPlain = !/[^\P{Cc}\t\n]/u.test(text);
  const codes = isPlain ? "" : text.replaceAll(RESET, "");
  terminal.write(RESET + codes, () => element.replaceChildren(isPlain ? text : screen()));
}

function screen(): DocumentFragment {
  const { active } = terminal.buffer;
  const cell = active.getNullCell();
  const pieces = [{ style: "", text: "" }];
  let lineEnds = "";
  for (let y = 0; y < active.length; y++) {
    const line = active.getLine(y);
    if (y > 0 && !line?.isWrapped) lineEnds += "\n";
    // An empty cell reads as a space, and the second half of a wide character as nothing.
    let left = line?.translateToString(true).length ?? 0;
    for (let x = 0; left > 0 && line?.getCell(x, cell); x++) {
      const text = cell.getChars() || " ".repeat(cell.getWidth());
      const [style, last] = [styleOf(cell), pieces.at(-1)];
      if (last?.style === style) last.text += lineEnds + text;
      else pieces.push({ style, text: lineEnds + text });
      lineEnds = "";
      left -= text.length;
    }
  }
  const fragment = new DocumentFragment();
  for (const { style, text } of pieces) {
    const span = fragment.appendChild(document.createElement("span"));
    span.style.cssText = style;
    span.textContent = text;
  }
  return fragment;
}

function styleOf(cell: IBufferCell): string {
  return [
    cell.isFgDefault() ? "" : `color: ${colour(cell.getFgColor(), cell.isFgRGB())};`,
    cell.isBgDefault()
      ? ""
      : `background: color-mix(in srgb, ${colour(cell.getBgColor(), cell.isBgRGB())} 25%, #0000);`,
    cell.isBold() ? "font-weight: 700;" : "",
    cell.isItalic() ? "font-style: italic;" : "",
    cell.isUnderline() ? "text-decoration: underline;" : "",
  ].join("");
}

/** The palette has 16 colours from the style sheet, then a cube of 6 × 6 × 6, then 24 greys. */
function colour(code: number, isRgb: boolean): string {
  if (isRgb) return `#${code.toString(16).padStart(6, "0")}`;
  if (code < 16) return `var(--ansi-${code % 8})`;
  const level = (step: number): number => (step === 0 ? 0 : 55 + 40 * step);
  const channel = (unit: number): number =>
    code < 232 ? level(Math.floor((code - 16) / unit) % 6) : 8 + 10 * (code - 232);
  return `rgb(${[36, 6, 1].map(channel).join(" ")})`;
}
