// The server of all clients. It answers `turn/start` as recorded, and `stream` with the notifications of recorded turns.

import { createInterface } from "node:readline";
import { recorded } from "../client/recorded.js";

const { notifications, turnStarted } = recorded(process.argv[2]);
// The peer hands out notifications by turn, so all are of one.
const lines = notifications
  .filter(({ method }) => method.startsWith("item/"))
  .map((message) => `${JSON.stringify({ ...message, params: { ...message.params, turnId: "turn" } })}\n`);
const [stream, result] = [Buffer.from(lines.join("")), JSON.stringify(turnStarted)];

createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const rounds = method === "stream" ? params.rounds : 0;
  const reply = rounds ? `{"count":${rounds * lines.length}}` : result;
  process.stdout.write(`{"id":${JSON.stringify(id)},"result":${reply}}\n`);
  for (let round = 0; round < rounds; round++) process.stdout.write(stream);
});
