export { childProcess, type ChildProcessOptions } from "./rpc/child-process.js";
export type { ReadableLike } from "./rpc/lines.js";
export { stdio, streams, streams as lines, type WritableLike } from "./rpc/streams.js";
