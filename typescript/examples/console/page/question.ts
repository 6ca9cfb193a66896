// Shows what an approval is about: as an open question, and as a row once the host has settled it.

import type { v2 } from "wiredrift-protocol/app-server";
import { find, fromTemplate, setText, visible } from "./dom.js";
import type { Decision, Question } from "./session.js";

type Request = Question["request"];

/** A new question takes no answer for this long, so that one meant for the question before it cannot land here. */
const ARMING_MS = 400;

const OUTCOMES: Record<v2.ApprovalOutcome, [tone: string, label: string]> = {
  accepted: ["good", "Approved"],
  acceptedForSession: ["good", "Approved for session"],
  coveredBySession: ["good", "Ran on session approval"],
  declined: ["bad", "Declined"],
  cancelled: ["bad", "Not run"],
};

const isWholeCommand = (request: Request): boolean => request.approvalId === request.itemId;

export function questionCard({ request, answer }: Question, prompt: string | undefined): HTMLElement {
  const card = fromTemplate("question");
  const { program, command, cwd, reason } = request;
  const isWhole = isWholeCommand(request);
  const name = visible(program?.split("/").at(-1) ?? "this program");
  setText(find(card, "h2"), isWhole ? "Run this whole command?" : `Start ${name}?`);
  const facts = find(card, "dl");
  showFacts(facts, {
    ...(isWhole
      ? { Command: [prompt ?? command] }
      : { Program: [program], ...details(request), Arguments: [command] }),
    Folder: [cwd],
    Why: [reason],
  });
  // Many browsers hide their scroll bars, and nobody should approve half of a command unawares.
  new ResizeObserver(
    () => (find(card, ".more").hidden = facts.scrollHeight <= facts.clientHeight + 1),
  ).observe(facts);
  find(card, isWhole ? ".covers-command" : ".covers-program").hidden = false;
  for (const button of card.querySelectorAll("button")) {
    button.addEventListener("click", () => answer(button.value as Decision));
    setTimeout(() => (button.disabled = false), ARMING_MS);
  }
  return card;
}

export function settledRow({ request, outcome, times }: v2.SettledApproval): HTMLElement {
  const row = fromTemplate("settled");
  const [tone, label] = OUTCOMES[outcome] ?? ["waiting", outcome];
  const isWhole = isWholeCommand(request);
  row.dataset["tone"] = tone;
  setText(find(row, ".verdict"), times > 1 ? `${label}, ${times} times` : label);
  setText(find(row, ".command"), isWhole ? "(the whole command)" : visible(request.command ?? ""));
  setText(find(row, ".place"), isWhole ? "" : visible(`${request.program} in ${request.cwd}`));
  showFacts(find(row, "dl"), details(request));
  return row;
}

type Facts = Record<string, readonly (string | null | undefined)[] | undefined>;

function details({ details }: Request): Facts {
  return {
    Changed: details?.changed?.map((file) => `${file}, since it was approved`),
    Interpreter: [details?.interpreter?.join(" ")],
    Environment: details?.environment?.map(({ name, value }) =>
      value == null ? `${name} is removed` : `${name}=${value}`,
    ),
  };
}

function showFacts(list: HTMLElement, facts: Facts): void {
  for (const [label, values] of Object.entries(facts)) {
    const lines = values?.filter((value) => value != null) ?? [];
    if (lines.length === 0) continue;
    const [term, text] = [document.createElement("dt"), document.createElement("dd")];
    setText(term, label);
    setText(text, lines.map(visible).join("\n"));
    text.className = label.toLowerCase();
    list.append(term, text);
  }
}
