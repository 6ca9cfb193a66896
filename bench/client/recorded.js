import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** What the real server sent in a folder of recordings. */
export function recorded(folder) {
  const messages = readdirSync(folder)
    .flatMap((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"))
    .map((line) => JSON.parse(line))
    .filter(({ from }) => from === "server")
    .map(({ message }) => ({ jsonrpc: "2.0", ...message }));
  return {
    notifications: messages.filter((message) => message.id === undefined),
    approval: messages.find(({ method }) => method === "item/commandExecution/requestApproval"),
    turnStarted: messages.find(({ result }) => result?.turn).result,
  };
}
