import { setImmediate } from "node:timers/promises";
import { createClient } from "wiredrift-protocol/app-server/client";

/** A client whose server is the test: `say` plays frames in one read, and `sent` has what the client wrote. */
export function scripted(options = {}, create = createClient) {
  const peer = { sent: [], faults: [], closings: 0 };
  const transport = (receiver) => {
    peer.receiver = receiver;
    return { send: (text) => peer.sent.push(JSON.parse(text)), close: () => void peer.closings++ };
  };
  peer.client = create(transport, { onError: (error) => peer.faults.push(error), ...options });
  peer.say = async (...frames) => {
    for (const frame of frames)
      peer.receiver.frame(typeof frame === "string" ? frame : JSON.stringify(frame));
    for (const _ of frames) await setImmediate();
  };
  return peer;
}

export const hello = { clientInfo: { name: "test", version: "1" } };
export const inTurn = { threadId: "thread", turnId: "turn" };
export const APPROVAL = "item/commandExecution/requestApproval";
export const DELTA = "item/agentMessage/delta";

export const approval = (id, approvalId = `approval-${id}`) => ({
  id,
  method: APPROVAL,
  params: { ...inTurn, itemId: "item", approvalId },
});

export const delta = (text) => ({ method: DELTA, params: { ...inTurn, itemId: "item", delta: text } });

/** Sets a handler that waits, and gives the list of what it was asked. */
export function holdApprovals(client) {
  const asked = [];
  client.handle(
    APPROVAL,
    (params, { signal }) => new Promise((answer) => asked.push({ params, signal, answer })),
  );
  return asked;
}
