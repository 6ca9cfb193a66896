// Ties a client to a transcript: the handshake, the events and the answers.

import type { v2 } from "wiredrift-protocol/app-server";
import { RpcError, type Client } from "wiredrift-protocol/app-server/client";
import { Transcript, type Approval, type Decision, type Run } from "./transcript.js";

/** Introduces the console, and joins the thread that is named. If that is gone, it starts one. */
export async function openThread(client: Client, threadId: string | null): Promise<v2.Thread> {
  await client.request("initialize", { clientInfo: { name: "approval-console", version: "0.1.0" } });
  client.notify("initialized");
  try {
    if (threadId) return (await client.request("thread/resume", { threadId })).thread;
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
  }
  return (await client.request("thread/start", {})).thread;
}

export class Session {
  readonly transcript: Transcript;
  readonly #client: Client;
  /** The requests that wait for a person. */
  readonly #waiting = new Set<{ approval: Approval; answer: (decision: Decision) => void }>();

  constructor(client: Client, thread: v2.Thread, onChange: (run: Run) => void) {
    const transcript = new Transcript(thread, (run) => {
      this.#answerSettled(run);
      onChange(run);
    });
    this.transcript = transcript;
    this.#client = client;

    client.on("turn/started", (event) => transcript.turnChanged(event));
    client.on("turn/completed", (event) => transcript.turnChanged(event));
    client.on("item/started", (event) => transcript.itemStarted(event));
    client.on("item/completed", (event) => transcript.itemCompleted(event));
    client.on("item/commandExecution/outputDelta", (event) => transcript.delta(event));
    client.on("item/agentMessage/delta", (event) => transcript.delta(event));
    client.on("item/plan/delta", (event) => transcript.delta(event));
    client.handle("item/commandExecution/requestApproval", async (request, { signal }) => ({
      decision: await this.#ask(request, signal),
    }));
    void client.closed.then(() => transcript.disconnected());
  }

  async run(text: string): Promise<void> {
    const threadId = this.transcript.thread.id;
    const { turn } = await this.#client.request("turn/start", { threadId, input: [{ type: "text", text }] });
    this.transcript.turnChanged({ threadId, turn });
  }

  async stop(): Promise<void> {
    const { thread, active } = this.transcript;
    if (active) await this.#client.request("turn/interrupt", { threadId: thread.id, turnId: active.id });
  }

  async #ask(request: Approval["request"], signal: AbortSignal): Promise<Decision> {
    const approval = this.transcript.asked(request);
    if (!approval) return "decline";
    signal.addEventListener("abort", () => this.transcript.withdrawn(approval));
    return approval.decision ?? new Promise((answer) => this.#waiting.add({ approval, answer }));
  }

  /** Answers each request that has been decided, and declines each that the transcript has dropped. */
  #answerSettled(run: Run): void {
    for (const waiting of this.#waiting) {
      const { request, decision } = waiting.approval;
      if (request.turnId !== run.id || (!decision && run.approvals.has(request.approvalId))) continue;
      this.#waiting.delete(waiting);
      waiting.answer(decision ?? "decline");
    }
  }
}
