// What the host has told of a thread. It has no DOM and no connection, and assumes nothing by itself.

import type { v2 } from "wiredrift-protocol/app-server";
import { Output } from "./output.js";

/** One turn: a command line, and all that came of it. */
export interface Run {
  readonly id: string;
  prompt: string;
  status: v2.TurnStatus;
  error: string | null;
  exitCode: number | null;
  /** Whether it was refused as a whole. */
  isDeclined: boolean;
  output: Output;
  /** By approval id, oldest first. */
  readonly approvals: Map<string, v2.SettledApproval>;
}

export class Transcript {
  /** By turn id, oldest first. */
  readonly runs = new Map<string, Run>();
  readonly threadId: string;
  readonly cwd: string;

  constructor(thread: v2.Thread) {
    this.threadId = thread.id;
    this.cwd = thread.cwd;
    for (const turn of thread.turns) this.turnChanged(turn);
  }

  get active(): Run | undefined {
    return [...this.runs.values()].find((run) => run.status === "inProgress");
  }

  turnChanged({ id, status, error, items }: v2.Turn): void {
    const run = this.runs.get(id) ?? newRun(id);
    this.runs.set(id, Object.assign(run, { status, error: error?.message ?? null }));
    for (const item of items) this.itemChanged({ turnId: id, item });
  }

  /** An item is whole, so it replaces what the deltas have built up. */
  itemChanged({ turnId, item }: { turnId: string; item: v2.ThreadItem }): void {
    const run = this.runs.get(turnId);
    if (!run || item.type !== "commandExecution") return;
    run.prompt = item.command;
    run.exitCode = item.exitCode;
    run.isDeclined = item.status === "declined";
    run.output = Output.of(item);
    for (const approval of item.approvals ?? []) this.approvalSettled({ turnId, approval });
  }

  outputGrew({ turnId, delta, omittedLines }: v2.CommandExecutionOutputDeltaNotification): void {
    this.runs.get(turnId)?.output.append(delta, omittedLines);
  }

  approvalSettled({ turnId, approval }: { turnId: string; approval: v2.SettledApproval }): void {
    this.runs.get(turnId)?.approvals.set(approval.request.approvalId, approval);
  }
}

function newRun(id: string): Run {
  const unknown = { prompt: "", error: null, exitCode: null, isDeclined: false };
  return { id, status: "inProgress", ...unknown, output: new Output(), approvals: new Map() };
}
