// Shows one run: its command line, the programs that were decided, its output and its open question.

import { Children, find, fromTemplate, setText, visible } from "./dom.js";
import type { Approval, Decision, Output, Run } from "./transcript.js";

/**
 * A question takes no answer for this long after it appears, or after a stray letter. So a second click or the
 * typing of the next command does not answer it.
 */
const ARMING_MS = 400;

const VERDICTS: Record<Decision, string> = {
  accept: "Approved",
  acceptForSession: "Approved for session",
  decline: "Declined",
};

export class RunView {
  readonly element = fromTemplate("run");
  readonly #run: Run;
  readonly #decided = new Children(find(this.element, ".programs"), decidedRow);
  readonly #outputs = new Children<Output>(find(this.element, ".outputs"), () => fromTemplate("output"));
  readonly #question: Children<Approval>;

  constructor(run: Run, decide: (approval: Approval, decision: Decision) => void) {
    this.#run = run;
    this.#question = new Children(find(this.element, ".questions"), (approval) =>
      question(approval, (decision) => decide(approval, decision)),
    );
  }

  update(): void {
    const run = this.#run;
    const approvals = [...run.approvals.values()];
    const open = approvals.filter((approval) => !approval.decision);
    const [tone, label] = statusOf(run, open.length);
    setText(find(this.element, ".prompt"), run.prompt);
    setText(find(this.element, ".badge"), label);
    setText(find(this.element, ".failure"), run.error ?? "");
    this.element.dataset["tone"] = tone;

    this.#decided.show(approvals.filter((approval) => approval.decision));
    this.#question.show(open.slice(0, 1));
    const outputs = [...run.outputs.values()].filter((output) => output.text !== "");
    for (const [output, element] of this.#outputs.show(outputs)) showOutput(output, element);
  }
}

function statusOf({ status, outputs }: Run, open: number): [tone: string, label: string] {
  const exitCode = [...outputs.values()].map((output) => output.exitCode).find((code) => code !== undefined);
  if (open > 0) return ["waiting", open === 1 ? "Needs approval" : `Needs ${open} approvals`];
  if (status === "inProgress") return ["running", "Running"];
  if (status === "interrupted") return ["bad", "Stopped"];
  if (status === "failed") return ["bad", "Failed"];
  if (exitCode === undefined) return ["good", "Done"];
  return [exitCode === 0 ? "good" : "bad", exitCode < 0 ? "Killed" : `Exit ${exitCode}`];
}

function showOutput({ text, isCut }: Output, element: HTMLElement): void {
  const isAtEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 8;
  setText(element, isCut ? `[earlier output is not shown]\n${text}` : text);
  if (isAtEnd) element.scrollTop = element.scrollHeight;
}

function describing({ request }: Approval, template: string): HTMLElement {
  const element = fromTemplate(template);
  for (const member of ["program", "command", "cwd"] as const) {
    setText(find(element, `.${member}`), visible(request[member] ?? "not stated"));
  }
  return element;
}

function decidedRow(approval: Approval): HTMLElement {
  const row = describing(approval, "decided");
  const decision = approval.decision ?? "decline";
  row.dataset["tone"] = decision === "decline" ? "bad" : "good";
  setText(find(row, ".verdict"), VERDICTS[decision]);
  return row;
}

function question(approval: Approval, decide: (decision: Decision) => void): HTMLElement {
  const element = describing(approval, "question");
  const buttons = [...element.querySelectorAll("button")];
  let arming: ReturnType<typeof setTimeout> | undefined;
  const disarm = (): void => {
    for (const button of buttons) button.disabled = true;
    clearTimeout(arming);
    arming = setTimeout(() => buttons.forEach((button) => (button.disabled = false)), ARMING_MS);
  };
  for (const button of buttons) button.addEventListener("click", () => decide(button.value as Decision));
  element.addEventListener("keydown", (event) => {
    if (!/^\S$/u.test(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    const button = buttons.find((each) => each.getAttribute("aria-keyshortcuts") === event.key.toUpperCase());
    event.preventDefault();
    if (button && !button.disabled && !event.repeat) return button.click();
    element.focus();
    disarm();
  });
  disarm();
  return element;
}
