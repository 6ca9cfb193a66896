import { spawnSync } from "node:child_process";
import { basename } from "node:path";

/** Builds one of the workspace's programs with cargo, which shows its progress, and gives its path. */
export function buildProgram(name: string): string {
  const args = ["program", name, "--message-format=json-render-diagnostics"];
  const { stdout, status, error } = spawnSync("cargo", args, {
    cwd: import.meta.dirname,
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  if (error) throw new Error(`could not run cargo; is Rust installed? (${error.message})`);
  const messages = stdout.split("\n").filter(Boolean);
  const paths = messages.map((line) => (JSON.parse(line) as { executable?: string | null }).executable);
  const path = paths.find((executable) => executable && basename(executable) === name);
  if (status !== 0 || !path) throw new Error(`cargo could not build ${name}`);
  return path;
}
