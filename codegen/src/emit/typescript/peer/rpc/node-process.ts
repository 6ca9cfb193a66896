import type { ReadableLike } from "./lines.js";
import type { WritableLike } from "./streams.js";

/** Node's API is spelled out here and fetched at run time, so that the transports compile without @types/node. */
export interface NodeProcess {
  readonly platform: string;
  readonly env: Record<string, string | undefined>;
  readonly stdin: ReadableLike & { destroy(): void };
  readonly stdout: WritableLike;
  getBuiltinModule(name: string): unknown;
}

/** Node's global `process`. */
export function nodeProcess(): NodeProcess {
  const { process } = globalThis as { process?: Partial<NodeProcess> };
  if (!process?.getBuiltinModule) throw new TypeError("this transport needs Node 20.16 or later");
  return process as NodeProcess;
}
