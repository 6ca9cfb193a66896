// Shows one run: its command line, what became of its approvals, and its output.

import type { v2 } from "wiredrift-protocol/app-server";
import { Children, find, fromTemplate, keepAtEnd, setText, visible } from "./dom.js";
import { settledRow } from "./question.js";
import { render } from "./terminal.js";
import type { Run } from "./transcript.js";

export class RunView {
  readonly element = fromTemplate("run");
  readonly #run: Run;
  readonly #settled = new Children(find(this.element, ".programs"), (approval: v2.SettledApproval) => ({
    element: settledRow(approval),
  }));
  #shownText = "";
  #isFinal = false;

  constructor(run: Run) {
    this.#run = run;
    keepAtEnd(find(this.element, ".output"));
  }

  update(questions: number, hasLink: boolean): void {
    if (this.#isFinal) return;
    const run = this.#run;
    const [tone, label] = statusOf(run, questions, hasLink);
    this.#isFinal = run.status !== "inProgress";
    this.element.dataset["tone"] = tone;
    setText(find(this.element, ".prompt"), visible(run.prompt));
    setText(find(this.element, ".badge"), label);
    setText(find(this.element, ".failure"), run.error ?? "");
    this.#settled.show(run.approvals.values());

    const { text, omittedLines } = run.output;
    const count = `${omittedLines.toLocaleString("en")} earlier ${omittedLines === 1 ? "line is" : "lines are"}`;
    setText(find(this.element, ".omitted"), omittedLines > 0 ? `${count} not shown` : "");
    if (text !== this.#shownText) render(text, find(this.element, ".output pre"));
    this.#shownText = text;
  }
}

function statusOf(run: Run, questions: number, hasLink: boolean): [tone: string, label: string] {
  if (run.status === "inProgress") {
    if (!hasLink) return ["waiting", "Unknown"];
    if (questions === 0) return ["running", "Running"];
    return ["waiting", questions === 1 ? "Needs approval" : `Needs ${questions} approvals`];
  }
  if (run.status === "interrupted") return ["bad", "Stopped"];
  if (run.isDeclined) return ["bad", "Declined"];
  if (run.exitCode === null) return ["bad", "Failed"];
  return [run.exitCode === 0 ? "good" : "bad", run.exitCode < 0 ? "Killed" : `Exit ${run.exitCode}`];
}
