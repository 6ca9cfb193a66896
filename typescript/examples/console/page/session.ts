// Ties a client to a transcript: the handshake on each connection, the events and the answers.

import type { v2 } from "wiredrift-protocol/app-server";
import { createClient, RpcError, type Client, type Transport } from "wiredrift-protocol/app-server/client";
import { Transcript } from "./transcript.js";

export type Decision = "accept" | "acceptForSession" | "decline";

/** A request that waits for a person. What came of the answer is for the host to say. */
export interface Question {
  readonly request: v2.CommandExecutionRequestApprovalParams;
  answer(decision: Decision): void;
}

export interface Observer {
  changed(): void;
  problem(problem: unknown): void;
}

export class Session {
  readonly client: Client;
  /** Oldest first. */
  readonly questions = new Set<Question>();
  /** Each connection replaces it with what the host has. */
  transcript: Transcript | undefined;
  readonly #observer: Observer;
  #threadId: string | null;

  /** Joins the thread that is named, or else starts one. */
  constructor(transport: Transport, threadId: string | null, observer: Observer) {
    this.#observer = observer;
    this.#threadId = threadId;
    const client = (this.client = createClient(transport, {
      reconnect: { maxDelayMs: 2000, maxAttempts: 100 },
      handshake: (connection) => this.#join(connection),
      onError: (error) => observer.problem(error),
    }));
    const update = (change: (transcript: Transcript) => void): void => {
      if (this.transcript) change(this.transcript);
      observer.changed();
    };
    client.on("turn/started", ({ turn }) => update((it) => it.turnChanged(turn)));
    client.on("turn/completed", ({ turn }) => update((it) => it.turnChanged(turn)));
    client.on("item/started", (event) => update((it) => it.itemChanged(event)));
    client.on("item/commandExecution/outputDelta", (event) => update((it) => it.outputGrew(event)));
    client.on("item/commandExecution/approvalSettled", (event) => update((it) => it.approvalSettled(event)));
    client.handle("item/commandExecution/requestApproval", async (request, { signal }) => ({
      decision: await this.#ask(request, signal),
    }));
    client.onState(() => observer.changed());
  }

  /** Why no command can start now, if none can. */
  get obstacle(): string | undefined {
    // The client would hold the call back, and the command would start at a time that nobody chose.
    if (this.client.state !== "open") return "There is no link to the host.";
    if (this.questions.size > 0) return "A question is open. Answer it, or stop its command with Esc.";
    if (this.transcript?.active) return "A command is running. Wait for it, or stop it with Esc.";
    return undefined;
  }

  async run(text: string): Promise<void> {
    if (this.#threadId === null) return;
    await this.client.request("turn/start", { threadId: this.#threadId, input: [{ type: "text", text }] });
  }

  async stop(): Promise<void> {
    const turnId = this.transcript?.active?.id;
    if (this.#threadId === null || turnId === undefined) return;
    try {
      await this.client.request("turn/interrupt", { threadId: this.#threadId, turnId });
    } catch (error) {
      // The turn may have ended by itself in the meantime.
      if (this.transcript?.active?.id === turnId) throw error;
    }
  }

  async #join(connection: Client): Promise<void> {
    await connection.request("initialize", {
      clientInfo: { name: "approval-console", version: "0.1.0" },
      capabilities: { coalesceOutput: true },
    });
    connection.notify("initialized");
    if (this.#threadId !== null) {
      try {
        return this.#show(await connection.request("thread/resume", { threadId: this.#threadId }));
      } catch (error) {
        if (!(error instanceof RpcError)) throw error;
        this.#observer.problem("The host no longer has the earlier commands, so this is a new session.");
      }
    }
    this.#show(await connection.request("thread/start", {}));
  }

  #show({ thread }: { thread: v2.Thread }): void {
    this.#threadId = thread.id;
    this.transcript = new Transcript(thread);
  }

  /** The signal aborts if another client answers or the link is lost. After the latter, the host asks again. */
  #ask(request: Question["request"], signal: AbortSignal): Promise<Decision> {
    return new Promise((resolve) => {
      const close = (): void => {
        this.questions.delete(question);
        this.#observer.changed();
      };
      const question: Question = {
        request,
        answer(decision) {
          close();
          resolve(decision);
        },
      };
      signal.addEventListener("abort", close);
      this.questions.add(question);
      this.#observer.changed();
    });
  }
}
