// An ACP agent that reads a file through its client, once it has permission.

import { stdio } from "./protocol/node.js";
import { createServer } from "./protocol/server.js";

const agent = createServer(stdio());
agent.handle("initialize", ({ protocolVersion }) => ({ protocolVersion }));
agent.handle("session/new", ({ cwd }) => ({ sessionId: `in ${cwd}` }));
agent.handle("_test/echo", (params) => params);

agent.handle("session/prompt", async ({ sessionId, prompt: [block] }) => {
  const say = (text: string): void =>
    agent.notify("session/update", {
      sessionId,
      update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } },
    });
  if (block?.type !== "text") {
    say("waiting");
    await agent.waitFor("session/cancel", { where: (params) => params.sessionId === sessionId });
    return { stopReason: "cancelled" };
  }
  const { outcome } = await agent.request("session/request_permission", {
    sessionId,
    toolCall: { toolCallId: "read", title: `Read ${block.text}` },
    options: [{ optionId: "yes", name: "Allow", kind: "allow_once" }],
  });
  if (outcome.outcome !== "selected") return { stopReason: "refusal" };
  say((await agent.request("fs/read_text_file", { sessionId, path: block.text })).content);
  return { stopReason: "end_turn" };
});
