import { nodeProcess } from "./node-process.js";

/** A program to start, with no shell. */
export interface Command {
  readonly file: string;
  readonly args: readonly string[];
  readonly env: Record<string, string | undefined> | undefined;
}

interface FileSystem {
  existsSync(path: string): boolean;
  readFileSync(path: string, encoding: "utf8"): string;
}

interface Paths {
  readonly delimiter: string;
  dirname(path: string): string;
  resolve(...paths: string[]): string;
}

/** In the order in which Windows tries them. */
const EXTENSIONS = [".com", ".exe", ".bat", ".cmd"];
const BATCH_FILE = /\.(?:bat|cmd)$/i;
/** How a batch file names its own folder. */
const OWN_FOLDER = /^%(?:~dp0|dp0%)\\?/i;

/**
 * On Windows, npm, pnpm and Yarn install a command as a `.cmd` file that starts a script. This gives what that file
 * would run, so that no argument passes through `cmd.exe`, which expands `%NAME%` even inside quotes.
 */
export function withoutShim(command: Command, cwd: string | URL | undefined): Command {
  const node = nodeProcess();
  if (node.platform !== "win32") return command;
  const files = node.getBuiltinModule("node:fs") as FileSystem;
  const paths = node.getBuiltinModule("node:path") as Paths;
  const urls = node.getBuiltinModule("node:url") as { fileURLToPath(url: URL): string };
  const env = command.env ?? node.env;

  const base = typeof cwd === "object" ? urls.fileURLToPath(cwd) : (cwd ?? "");
  const searched = Object.entries(env).find(([name]) => name.toUpperCase() === "PATH")?.[1] ?? node.env["PATH"] ?? "";
  const folders = /[\\/]/.test(command.file) ? [""] : searched.replaceAll('"', "").split(paths.delimiter).filter(Boolean);
  const hasExtension = EXTENSIONS.some((extension) => command.file.toLowerCase().endsWith(extension));
  const names = hasExtension ? [command.file] : EXTENSIONS.map((extension) => command.file + extension);
  const candidates = folders.flatMap((folder) => names.map((name) => paths.resolve(base, folder, name)));
  const shim = candidates.find((path) => files.existsSync(path));
  if (shim === undefined || !BATCH_FILE.test(shim)) return command;

  const text = files.readFileSync(shim, "utf8");
  const locate = (word: string): string =>
    OWN_FOLDER.test(word) ? paths.resolve(paths.dirname(shim), ...word.replace(OWN_FOLDER, "").split("\\")) : word;
  // A shim sets a variable to a file beside it, and to a plain name if there is no such file.
  const expand = (word: string): string => {
    const settings = [...text.matchAll(/SET "(\w+)=([^"]*)"/gi)].filter(([, name]) => word === `%${name}%`);
    const values = settings.map(([, , value = ""]) => value);
    return locate(values.find((value) => !OWN_FOLDER.test(value) || files.existsSync(locate(value))) ?? word);
  };
  const line = [...text.matchAll(/([^&\r\n]*)%\*/g)].at(-1)?.[1] ?? "";
  const words = [...line.matchAll(/"([^"]*)"|[^\s"@]+/g)].map(([whole, quoted]) => expand(quoted ?? whole));
  const [file, ...args] = words;
  if (file === undefined || !words.some((word) => word.includes("node_modules"))) {
    throw new TypeError(
      `${shim} is a batch file that no package manager made, and only cmd.exe can run it; start the program that it runs`,
    );
  }
  // These come from a first line such as `#!/usr/bin/env NAME=value node`.
  const added = [...text.matchAll(/^@SET (\w+)=([^%\r\n]*)\r?$/gim)].map(([, name, value]) => [name, value]);
  return { file, args: [...args, ...command.args], env: { ...env, ...Object.fromEntries(added) } };
}
