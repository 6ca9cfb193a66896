import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { buildProgram } from "./project.js";

export const WIREDRIFT = buildProgram("wiredrift");

/** Starts `wiredrift mock` on a free port until the test ends. Gives its URLs, and the lines of its log. */
export async function listen(t, ...args) {
  const child = spawn(WIREDRIFT, ["mock", ...args, "--listen", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "pipe"] });
  t.after(() => child.kill());
  const log = createInterface(child.stderr)[Symbol.asyncIterator]();
  const [line] = await once(createInterface(child.stdout), "line");
  const [ws, http] = line.match(/\w+:\/\/\S+/g);
  return { ws, http, logged: async () => (await log.next()).value };
}

/** The text of a recording, from pairs of a sender and a frame. */
export function recording(...lines) {
  return lines.map(([from, frame]) => `${JSON.stringify({ from, message: { jsonrpc: "2.0", ...frame } })}\n`).join("");
}
