import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildProgram } from "../../examples/console/dist/server/programs.js";

export { buildProgram };
export const PACKAGE = join(import.meta.dirname, "../..");
export const REPOSITORY = join(PACKAGE, "..");
export const corpus = (...steps) => join(REPOSITORY, "../shared/corpus", ...steps);

/** A new folder that holds `files`, and goes when the process ends. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "wiredrift test ")));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content));
  }
  return folder;
}

/** Runs a program to its end, and gives what it printed. */
export function run(program, args, options) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    encoding: "utf8",
    timeout: 120_000,
    ...options,
  });
  if (status !== 0) throw error ?? new Error(`${program} ${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stdout;
}

/** Compiles the TypeScript of a folder in place, strictly. It sees Node's types only if `options` names them. */
export function tsc(folder, options = {}) {
  const typeRoots = [join(PACKAGE, "node_modules/@types")];
  const compilerOptions = {
    strict: true,
    target: "es2022",
    module: "nodenext",
    types: [],
    typeRoots,
    ...options,
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  run(join(PACKAGE, "node_modules/.bin/tsc"), [], { cwd: folder });
}

/** Generates a client from `source` into `protocol/` of a new project with `files`, and compiles it all. */
export function generate(source, files = {}, options = {}) {
  const folder = scratch({ "package.json": { type: "module" }, ...files });
  run(buildProgram("wiredrift"), ["generate", source, "--typescript", "protocol"], {
    cwd: folder,
  });
  tsc(folder, options);
  return { folder, load: (path) => import(pathToFileURL(join(folder, "protocol", path))) };
}
