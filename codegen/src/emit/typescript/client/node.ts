export { childProcess, type ChildProcessOptions } from "./rpc/child-process.js";
export { lines, type ReadableLike, type WritableLike } from "./rpc/lines.js";
