import { withoutShim } from "./cmd-shim.js";
import type { ReadableLike } from "./lines.js";
import { nodeProcess } from "./node-process.js";
import { framed, type WritableLike } from "./streams.js";
import type { Transport } from "./transport.js";

/** How to start and stop a server. */
export interface ChildProcessOptions {
  /** Its folder. By default, this process's. */
  cwd?: string | URL | undefined;
  /** Its whole environment. By default, this process's. */
  env?: Record<string, string | undefined> | undefined;
  /** Where its standard error goes. By default, to this process's. */
  stderr?: "inherit" | "ignore" | undefined;
  /** How long it has to exit after its input ends, and again after `SIGTERM`: 2,000 by default. */
  graceMs?: number | undefined;
}

interface Child {
  readonly stdin: WritableLike;
  readonly stdout: ReadableLike & { destroy(): void };
  on(event: "error", listener: (error: Error) => void): void;
  on(event: "exit" | "close", listener: (code: number | null, signal: string | null) => void): void;
  on(event: "spawn", listener: () => void): void;
  kill(signal: string): void;
}

interface ChildProcesses {
  spawn(command: string, args: readonly string[], options: object): Child;
}

/** After a server exits or closes its output, how long to wait for the other event. */
const SETTLE_MS = 250;

/** Starts a server, with no shell, and carries frames over its standard input and output. */
export function childProcess(
  command: string,
  args: readonly string[] = [],
  options: ChildProcessOptions = {},
): Transport {
  const { cwd, env, stderr = "inherit", graceMs = 2000 } = options;
  return (receiver) => {
    const processes = nodeProcess().getBuiltinModule("node:child_process") as ChildProcesses;
    const real = withoutShim({ file: command, args, env }, cwd);
    const stdio = ["pipe", "pipe", stderr];
    const child = processes.spawn(real.file, real.args, { cwd, env: real.env, stdio, windowsHide: true });
    const timers: ReturnType<typeof setTimeout>[] = [];
    let hasExited = false;
    let reason = `\`${command}\` closed its input or output`;

    // Either can come alone: a server may close its output and live on, or leave it open in a child of its own.
    const closeSoon = (): void => void timers.push(setTimeout(() => receiver.closed(reason), SETTLE_MS));
    const exited = new Promise<void>((resolve) => {
      child.on("exit", (code, signal) => {
        reason = signal
          ? `\`${command}\` was ended by ${signal}`
          : `\`${command}\` exited with status ${code}`;
        // What is left in the pipe must be read before the connection ends.
        hasExited = true;
        link.pause?.(false);
        closeSoon();
        resolve();
      });
      child.on("error", (error) => {
        const place = cwd === undefined ? "" : ` in ${String(cwd)}`;
        receiver.closed(`could not run \`${command}\`${place}: ${error.message}`, error);
        resolve();
      });
    });
    child.on("close", () => receiver.closed(reason));
    const link = framed(child.stdout, child.stdin, receiver);
    child.stdout.on("end", closeSoon);
    child.stdout.on("error", closeSoon);
    child.stdin.on("error", closeSoon);

    return {
      ...link,
      opened: new Promise((resolve) => child.on("spawn", resolve)),
      pause: (isPaused) => link.pause?.(isPaused && !hasExited),
      async close() {
        link.close();
        timers.push(setTimeout(() => child.kill("SIGTERM"), graceMs));
        timers.push(setTimeout(() => child.kill("SIGKILL"), 2 * graceMs));
        await exited;
        child.stdout.destroy();
        for (const timer of timers) clearTimeout(timer);
      },
    };
  };
}
