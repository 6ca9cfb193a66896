import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { PACKAGE } from "./project.js";

/** Starts the console as `npm run console` does after building it, with commands to run in `cwd`. */
export async function startConsole(cwd) {
  const options = { env: { ...process.env, INIT_CWD: cwd }, stdio: ["ignore", "pipe", "inherit"] };
  const child = spawn(process.execPath, [join(PACKAGE, "examples/console/dist/server/start.js")], options);
  const exited = once(child, "exit");
  for await (const line of createInterface(child.stdout)) {
    return { address: new URL(line.split(" ").at(-1)), stop: () => (child.kill(), exited) };
  }
  throw new Error("the console printed no address");
}

/** Launches the browser that $CHROMIUM names, or else the one on the PATH. */
export function launchBrowser(options = {}) {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
    names.map((name) => join(folder, name)),
  );
  const executablePath = process.env.CHROMIUM ?? candidates.find((path) => existsSync(path));
  if (!executablePath) throw new Error("install Chromium, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, ...options });
}
