// Only compiled. A line under `@ts-expect-error` fails the build unless the compiler refuses it.

import { createClient, type Client } from "wiredrift-protocol/app-server/client";
import { stdio } from "wiredrift-protocol/app-server/node";
import { createServer, memory } from "wiredrift-protocol/app-server/server";

const server = createServer(stdio(), { relax: { "turn/start": ["/input"] } });
server.handle("turn/interrupt", async ({ threadId, turnId }) => {
  const params = { threadId, turnId, itemId: "item", delta: "text" };
  server.notify("item/agentMessage/delta", params);
  return {};
});
// @ts-expect-error the result lacks its thread
server.handle("thread/start", () => ({}));
// @ts-expect-error only a client handles this
server.handle("item/commandExecution/requestApproval", () => ({ decision: "accept" }));
// @ts-expect-error only a client sends this
await server.request("thread/start", {});
// @ts-expect-error no such method
createClient(memory()[0], { relax: { "thread/begin": true } });
// @ts-expect-error no JSON pointer
createClient(memory()[0], { relax: { "thread/start": ["thread.id"] } });

declare const client: Client;
for await (const { delta } of client.notifications("item/agentMessage/delta")) console.log(delta.length);
for await (const { method, params } of client.notifications()) {
  if (method === "turn/completed") console.log(params.turn.status);
  // @ts-expect-error not every notification has a turn
  else console.log(params.turn);
}
