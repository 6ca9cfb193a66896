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

/** Follows the growth of an element's content, unless the reader has scrolled back. */
export function keepAtEnd(scroller: HTMLElement): void {
  let isFollowing = true;
  let lastTop = 0;
  scroller.addEventListener("scroll", () => {
    const { scrollTop, clientHeight, scrollHeight } = scroller;
    isFollowing = scrollTop + clientHeight >= scrollHeight - 8 || (isFollowing && scrollTop >= lastTop);
    lastTop = scrollTop;
  });
  const observer = new ResizeObserver(() => {
    if (isFollowing) scroller.scrollTop = scroller.scrollHeight;
  });
  for (const element of [scroller, ...scroller.children]) observer.observe(element);
}

/** Keeps one view in `parent` for each value, in their order. */
export class Children<Value, View extends { readonly element: HTMLElement }> {
  readonly #parent: HTMLElement;
  readonly #create: (value: Value) => View;
  #views = new Map<Value, View>();

  constructor(parent: HTMLElement, create: (value: Value) => View) {
    this.#parent = parent;
    this.#create = create;
  }

  show(values: Iterable<Value>): Iterable<View> {
    const views = new Map([...values].map((value) => [value, this.#views.get(value) ?? this.#create(value)]));
    for (const [value, { element }] of this.#views) if (!views.has(value)) element.remove();
    let next = this.#parent.firstElementChild;
    for (const { element } of views.values()) {
      if (element === next) next = element.nextElementSibling;
      else this.#parent.insertBefore(element, next);
    }
    this.#views = views;
    return views.values();
  }
}
