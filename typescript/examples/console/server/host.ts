import { spawn, type ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import { buildProgram } from "./programs.js";

export interface Host {
  readonly process: ChildProcess;
  /** Its WebSocket's address, with the token. */
  readonly address: URL;
}

/** Builds the reference host and starts it on loopback. Of all pages, only those of `origin` may connect. */
export async function startHost(origin: string, cwd: string): Promise<Host> {
  const program = buildProgram("wiredrift-host");
  const sidecar = buildProgram("zsh-sidecar");
  const args = ["--listen", "127.0.0.1:0", "--allow-origin", origin, "--sidecar", sidecar];
  // A page with a long history can be slow to load again.
  args.push("--grace", "30");
  const host = spawn(program, args, { cwd, stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => host.kill());
  for await (const line of createInterface(host.stdout)) return { process: host, address: new URL(line) };
  throw new Error("the host ended before it printed its address");
}
