// Small helpers for the page's elements. Text goes in through `textContent` alone, so none of it is markup.

export function find<Found extends HTMLElement = HTMLElement>(root: ParentNode, selector: string): Found {
  const found = root.querySelector<Found>(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return found;
}

export function fromTemplate(name: string): HTMLElement {
  const { content } = find<HTMLTemplateElement>(document, `#${name}-template`);
  return document.importNode(find(content, "*"), true);
}

/** Leaves unchanged text alone, which keeps a selection in it. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** Spells out characters that would hide or reorder what a person is asked to approve. */
export function visible(text: string): string {
  return text.replace(/[\p{C}\p{Zl}\p{Zp}]/gu, (hidden) =>
    hidden === "\n" ? "↵\n" : `\\u{${hidden.codePointAt(0)?.toString(16)}}`,
  );
}

/** Keeps one child of `parent` for each value, in the order that the values first came. */
export class Children<Value> {
  readonly #parent: HTMLElement;
  readonly #create: (value: Value) => HTMLElement;
  readonly #shown = new Map<Value, HTMLElement>();

  constructor(parent: HTMLElement, create: (value: Value) => HTMLElement) {
    this.#parent = parent;
    this.#create = create;
  }

  show(values: Iterable<Value>): ReadonlyMap<Value, HTMLElement> {
    const wanted = new Set(values);
    for (const [value, element] of this.#shown) {
      if (wanted.has(value)) continue;
      element.remove();
      this.#shown.delete(value);
    }
    for (const value of wanted) {
      if (!this.#shown.has(value)) this.#shown.set(value, this.#parent.appendChild(this.#create(value)));
    }
    return this.#shown;
  }
}
