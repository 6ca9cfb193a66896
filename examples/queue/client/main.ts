/** Starts the server that the argument names, adds two tasks, and takes one. */

import { createClient, RpcError } from "./queue/client.js";
import { childProcess } from "./queue/node.js";

const client = createClient(childProcess(process.argv[2] ?? "queue"));
client.on("task/changed", ({ title, state }) => console.log(`${title} is ${state}`));

try {
  await client.request("task/add", { title: "backup" });
  await client.request("task/add", { title: "backup" });
  await client.request("task/take", {});
} catch (error) {
  if (!(error instanceof RpcError)) throw error;
  console.log(`error ${error.code}: ${error.message}`);
  process.exitCode = 1;
} finally {
  await client.close();
}
