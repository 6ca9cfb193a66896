// One approval turn on the real server. The test compiles this beside a client generated from Codex's schema.
// Its arguments are the decision and, if that is not Codex itself, the server's command.

import { existsSync } from "node:fs";
import { createClient } from "./protocol/client.js";
import { childProcess } from "./protocol/node.js";

const decision = process.argv[2] === "accept" ? "accept" : "decline";
const [server = "codex", ...args] = process.argv.length > 3 ? process.argv.slice(3) : ["codex", "app-server"];
const cwd = process.env["CODEX_WORKDIR"];
const faults: string[] = [];
const asked: unknown[] = [];
const commands: string[] = [];

const client = createClient(childProcess(server, args, { stderr: "ignore" }), {
  onError: (error) => faults.push(String(error)),
});
client.handle("item/commandExecution/requestApproval", ({ command }) => {
  asked.push(command);
  return { decision };
});
client.on("item/completed", ({ item }) => item.type === "commandExecution" && commands.push(item.status));

await client.request("initialize", { clientInfo: { name: "test", version: "1" } });
client.notify("initialized");
const { thread } = await client.request("thread/start", {
  cwd,
  approvalPolicy: "untrusted",
  sandbox: "danger-full-access",
});
await client.request("turn/start", {
  threadId: thread.id,
  input: [{ type: "text", text: "run touch hello.txt" }],
});
const { turn } = await client.waitFor("turn/completed");
await client.close();

console.log(
  JSON.stringify({ asked, commands, faults, turn: turn.status, ran: existsSync(`${cwd}/hello.txt`) }),
);
