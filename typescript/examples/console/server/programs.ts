import { spawnSync } from "node:child_process";

/** Builds one of the workspace's programs with cargo, which shows its progress, and gives its path. */
export function buildProgram(cargoPackage: string, name: string): string {
  const args = [
    "build",
    "--message-format=json-render-diagnostics",
    "--package",
    cargoPackage,
    "--bin",
    name,
  ];
  const { stdout, status, error } = spawnSync("cargo", args, {
    cwd: import.meta.dirname,
    encoding: "utf8",
    maxBuffer: Infinity,
    stdio: ["ignore", "pipe", "inherit"],
  });
  if (error) throw new Error(`could not run cargo; is Rust installed? (${error.message})`);
  const messages = stdout.split("\n").filter(Boolean);
  const path = messages.map((line) => (JSON.parse(line) as { executable?: string }).executable).find(Boolean);
  if (status !== 0 || !path) throw new Error(`cargo could not build ${name}`);
  return path;
}
