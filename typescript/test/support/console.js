import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PACKAGE } from "./project.js";

export { launchBrowser } from "./browser.js";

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
