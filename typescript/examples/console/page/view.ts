// The page around the runs: the link's state, the open question and the command line.

import { Children, find, keepAtEnd, setText } from "./dom.js";
import { questionCard } from "./question.js";
import { RunView } from "./run-view.js";
import type { Observer, Question, Session } from "./session.js";
import type { Run } from "./transcript.js";

export class View implements Observer {
  readonly #scroller = find(document, "main");
  readonly #input = find<HTMLTextAreaElement>(document, "#command");
  readonly #runs = new Children(find(document, "#runs"), (run: Run) => new RunView(run));
  readonly #question = new Children(find(document, "#questions"), (question: Question) => ({
    element: questionCard(question, this.#session?.transcript?.runs.get(question.request.turnId)?.prompt),
  }));
  #session: Session | undefined;
  #isDrawPending = false;
  /** Whether the last Enter was refused, so that the page says why for as long as that holds. */
  #isEnterRefused = false;

  constructor() {
    const form = find<HTMLFormElement>(document, "form");
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#submit();
    });
    this.#input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      form.requestSubmit();
    });
    this.#input.addEventListener("input", () => this.changed());
    find(document, "#stop").addEventListener("click", () => this.#stop());
    document.addEventListener("keydown", (event) => this.#onKey(event), { capture: true });
    document.addEventListener("paste", () => this.#input.focus());
    document.addEventListener("click", (event) => this.#onClick(event), { capture: true });
    keepAtEnd(this.#scroller);
    this.#input.focus();
  }

  follow(session: Session): void {
    this.#session = session;
  }

  /** Shows that there is a link, or why there is none. */
  showLink(fault: string | undefined): void {
    const badge = find(document, "#connection");
    badge.dataset["tone"] = fault ? "bad" : "good";
    setText(badge, fault ? "Disconnected" : "Connected");
    setText(find(document, "#link"), fault ?? "");
  }

  problem(problem: unknown): void {
    setText(find(document, "#problem"), problem instanceof Error ? problem.message : String(problem));
  }

  /** Draws with the next frame, however many events come before that. */
  changed(): void {
    if (!this.#isDrawPending) requestAnimationFrame(() => this.#draw());
    this.#isDrawPending = true;
  }

  /** Whatever has the focus, text goes to the command line, and an answer takes Alt, which types none. */
  #onKey(event: KeyboardEvent): void {
    if (event.isComposing) return;
    if (event.key === "Escape") return this.#stop();
    if (event.ctrlKey || event.metaKey) return;
    if (event.altKey) {
      const shortcut = CSS.escape(`Alt+${event.key.toUpperCase()}`);
      const button = document.querySelector<HTMLElement>(`[aria-keyshortcuts=${shortcut}]`);
      if (button) event.preventDefault();
      if (!event.repeat) button?.click();
    } else if (/^(.|Dead|Backspace)$/u.test(event.key)) {
      this.#input.focus();
    }
  }

  #onClick(event: MouseEvent): void {
    if (!(event.target as Element).closest("button")) return;
    // The second click of a double click would act on whatever the first one has brought up.
    if (event.detail > 1) {
      event.preventDefault();
      event.stopPropagation();
    }
    this.#input.focus();
  }

  async #submit(): Promise<void> {
    const text = this.#input.value;
    this.problem("");
    this.changed();
    this.#isEnterRefused = this.#obstacle() !== undefined;
    if (this.#isEnterRefused) return;
    this.#input.value = "";
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    try {
      await this.#session?.run(text);
    } catch (error) {
      this.#input.value ||= text;
      this.problem(error);
    }
  }

  #obstacle(): string | undefined {
    if (!this.#session) return "There is no link to the host.";
    return this.#session.obstacle ?? (this.#input.value.trim() === "" ? "Type a command first." : undefined);
  }

  #stop(): void {
    this.#session?.stop().catch((error) => this.problem(error));
  }

  #draw(): void {
    this.#isDrawPending = false;
    const obstacle = this.#obstacle();
    this.#isEnterRefused &&= obstacle !== undefined;
    setText(find(document, "#hint"), this.#isEnterRefused ? `Not run. ${obstacle}` : "");
    this.#input.rows = this.#input.value.split("\n").length;

    const { transcript, questions, client } = this.#session ?? {};
    if (!transcript || !questions) return;
    setText(find(document, "#folder"), transcript.cwd);
    find<HTMLButtonElement>(document, "#stop").disabled = transcript.active === undefined;
    this.#question.show([...questions].slice(0, 1));
    for (const view of this.#runs.show(transcript.runs.values())) {
      view.update(questions.size, client?.state === "open");
    }
  }
}
