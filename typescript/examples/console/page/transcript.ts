// What the console knows of its thread. It has no DOM and no connection, only the server's events.

import type { v2 } from "wiredrift-protocol/app-server";

/** How much of an item's text is kept, from its end. */
export const KEPT_CHARACTERS = 200_000;

export type Decision = "accept" | "acceptForSession" | "decline";

/** The text of a command or a message. */
export interface Output {
  text: string;
  /** Whether its beginning was dropped. */
  isCut: boolean;
  /** Whether its item has completed, after which nothing changes it. */
  isFinal: boolean;
  exitCode?: number | undefined;
}

/** A program that was asked about. */
export interface Approval {
  readonly request: v2.CommandExecutionRequestApprovalParams;
  decision?: Decision;
}

/** One turn: a command line, and all that came of it. */
export interface Run {
  readonly id: string;
  prompt: string;
  status: v2.TurnStatus;
  error?: string | undefined;
  /** By item id, oldest first. */
  readonly outputs: Map<string, Output>;
  /** By approval id, oldest first. */
  readonly approvals: Map<string, Approval>;
}

interface InTurn {
  threadId: string;
  turnId: string;
}

export class Transcript {
  /** By turn id, oldest first. */
  readonly runs = new Map<string, Run>();
  readonly thread: v2.Thread;
  readonly #onChange: (run: Run) => void;
  #active: Run | undefined;

  constructor(thread: v2.Thread, onChange: (run: Run) => void) {
    this.thread = thread;
    this.#onChange = onChange;
    for (const turn of thread.turns) this.turnChanged({ threadId: thread.id, turn });
  }

  /** The turn that is running. Events of any other are stale. */
  get active(): Run | undefined {
    return this.#active;
  }

  /** Takes a turn as `turn/start`, `turn/started` or `turn/completed` gives it, in any order. */
  turnChanged({ threadId, turn }: { threadId: string; turn: v2.Turn }): void {
    if (threadId !== this.thread.id) return;
    const known = this.runs.get(turn.id);
    if (known && known !== this.#active) return;
    const run: Run = known ?? {
      id: turn.id,
      prompt: "",
      status: turn.status,
      outputs: new Map(),
      approvals: new Map(),
    };
    const isRunning = turn.status === "inProgress";
    this.runs.set(run.id, run);
    for (const item of turn.items) merge(run, item, !isRunning);
    run.error = turn.error?.message;
    if (!isRunning) return this.#finish(run, turn.status);
    // The end of the turn before it may have been missed.
    if (this.#active && this.#active !== run) this.#finish(this.#active, "interrupted");
    this.#active = run;
    this.#onChange(run);
  }

  itemStarted(event: v2.ItemStartedNotification): void {
    this.#change(event, (run) => merge(run, event.item, false));
  }

  itemCompleted(event: v2.ItemCompletedNotification): void {
    this.#change(event, (run) => {
      merge(run, event.item, true);
      dropOpenApprovals(run, (request) => request.itemId === event.item.id);
    });
  }

  delta(event: InTurn & { itemId: string; delta: string }): void {
    this.#change(event, (run) => {
      const output = outputOf(run, event.itemId);
      if (!output.isFinal) setText(output, output.text + event.delta);
    });
  }

  /** Adds a question, or finds it if it was asked before. A stale turn's gives nothing. */
  asked(request: v2.CommandExecutionRequestApprovalParams): Approval | undefined {
    return this.#change(request, (run) => {
      const approval = run.approvals.get(request.approvalId) ?? { request };
      run.approvals.set(request.approvalId, approval);
      return approval;
    });
  }

  decided(approval: Approval, decision: Decision): void {
    this.#change(approval.request, () => (approval.decision ??= decision));
  }

  /** Drops a question that was answered elsewhere. */
  withdrawn({ request }: Approval): void {
    this.#change(request, (run) => dropOpenApprovals(run, (open) => open === request));
  }

  disconnected(): void {
    if (this.#active) this.#finish(this.#active, "interrupted");
  }

  #change<Result>({ threadId, turnId }: InTurn, change: (run: Run) => Result): Result | undefined {
    const run = this.#active;
    if (threadId !== this.thread.id || turnId !== run?.id) return undefined;
    const result = change(run);
    this.#onChange(run);
    return result;
  }

  #finish(run: Run, status: v2.TurnStatus): void {
    if (this.#active === run) this.#active = undefined;
    run.status = status;
    dropOpenApprovals(run, () => true);
    this.#onChange(run);
  }
}

function merge(run: Run, item: v2.ThreadItem, isFinal: boolean): void {
  if (item.type === "userMessage") {
    run.prompt = item.content.map((part) => (part.type === "text" ? part.text : "")).join("");
  } else if (item.type === "commandExecution") {
    const output = mergeText(outputOf(run, item.id), item.aggregatedOutput, isFinal);
    output.exitCode ??= item.exitCode ?? undefined;
  } else if (item.type === "agentMessage" || item.type === "plan") {
    mergeText(outputOf(run, item.id), item.text, isFinal);
  }
}

/** A completed item replaces its deltas; a started one may be a replay that is older than they are. */
function mergeText(output: Output, text: string | null, isFinal: boolean): Output {
  if (output.isFinal) return output;
  if (text && (isFinal || output.text === "")) setText(output, text);
  output.isFinal = isFinal;
  return output;
}

function setText(output: Output, text: string): void {
  // Cutting only at twice the size keeps the cost of a delta small.
  const mustCut = text.length > 2 * KEPT_CHARACTERS;
  output.text = mustCut ? text.slice(-KEPT_CHARACTERS) : text;
  output.isCut ||= mustCut;
}

function outputOf(run: Run, itemId: string): Output {
  const output = run.outputs.get(itemId) ?? { text: "", isCut: false, isFinal: false };
  run.outputs.set(itemId, output);
  return output;
}

function dropOpenApprovals(run: Run, matches: (request: Approval["request"]) => boolean): void {
  for (const [id, { request, decision }] of run.approvals) {
    if (!decision && matches(request)) run.approvals.delete(id);
  }
}
