// The page around the runs: the connection's state, the prompt, and where the focus is.

import { find, setText } from "./dom.js";
import { RunView } from "./run-view.js";
import type { Session } from "./session.js";
import type { Run } from "./transcript.js";

export class View {
  readonly #scroller = find(document, "main");
  readonly #input = find<HTMLInputElement>(document, "#command");
  readonly #runButton = find<HTMLButtonElement>(document, "#run");
  readonly #stopButton = find<HTMLButtonElement>(document, "#stop");
  readonly #views = new Map<Run, RunView>();
  readonly #changed = new Set<Run>();
  #session: Session | undefined;
  #question: HTMLElement | null = null;
  #isConnected = false;

  connected(session: Session): void {
    const stop = (): void => void session.stop().catch((error) => this.problem(error));
    this.#session = session;
    this.#setConnected(true);
    setText(find(document, "#folder"), session.transcript.thread.cwd);
    find(document, "form").addEventListener("submit", (event) => {
      event.preventDefault();
      void this.#submit(session);
    });
    this.#stopButton.addEventListener("click", stop);
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape") stop();
    });
    this.#input.focus();
  }

  disconnected(reason: string): void {
    this.#setConnected(false);
    this.problem(reason);
  }

  problem(problem: unknown): void {
    setText(find(document, "#problem"), problem instanceof Error ? problem.message : String(problem));
  }

  /** Draws a run again with the next frame, however many deltas come before that. */
  changed(run: Run): void {
    if (this.#changed.size === 0) requestAnimationFrame(() => this.#draw());
    this.#changed.add(run);
  }

  async #submit(session: Session): Promise<void> {
    const text = this.#input.value;
    if (text.trim() === "" || session.transcript.active) return;
    this.#input.value = "";
    this.problem("");
    this.#scroller.scrollTop = this.#scroller.scrollHeight;
    try {
      await session.run(text);
    } catch (error) {
      this.#input.value = text;
      this.problem(error);
    }
  }

  #setConnected(isConnected: boolean): void {
    const state = find(document, "#connection");
    this.#isConnected = isConnected;
    state.dataset["tone"] = isConnected ? "good" : "bad";
    setText(state, isConnected ? "Connected" : "Disconnected");
    this.#drawControls();
  }

  #draw(): void {
    const scroller = this.#scroller;
    const isAtEnd = scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 40;
    for (const run of this.#changed) this.#viewOf(run).update();
    this.#changed.clear();
    if (isAtEnd) scroller.scrollTop = scroller.scrollHeight;
    this.#drawControls();
    this.#moveFocus();
  }

  #viewOf(run: Run): RunView {
    let view = this.#views.get(run);
    if (!view) {
      view = new RunView(run, (approval, decision) => this.#session?.transcript.decided(approval, decision));
      this.#views.set(run, view);
      find(document, "#runs").append(view.element);
    }
    return view;
  }

  #drawControls(): void {
    const isRunning = this.#session?.transcript.active !== undefined;
    this.#input.disabled = this.#runButton.disabled = !this.#isConnected;
    this.#runButton.hidden = isRunning;
    this.#stopButton.hidden = !isRunning;
  }

  /** A new question takes the focus, unless the next command is being typed: its letters would answer. */
  #moveFocus(): void {
    const question = document.querySelector<HTMLElement>(".question");
    const isTyping = document.activeElement === this.#input && this.#input.value !== "";
    if (question && question !== this.#question && !isTyping) question.focus();
    else if (
      this.#session?.transcript.active === undefined &&
      document.activeElement?.matches("body, #stop")
    ) {
      this.#input.focus();
    }
    this.#question = question;
  }
}
