// The server of both clients. Only its framing differs, and it does as little as it can.

import { FRAMERS, readFrames } from "./frames.js";
import { recorded } from "./recorded.js";

const [framing, recordings] = process.argv.slice(2);
const { notifications, approval, turnStarted } = recorded(recordings);
const frame = FRAMERS[framing];
const stream = Buffer.from(notifications.map((message) => frame(JSON.stringify(message))).join(""));
const result = JSON.stringify(turnStarted);
const question = JSON.stringify({ ...approval, id: undefined }).slice(1);
const done = (id) => frame(`{"jsonrpc":"2.0","id":${id},"result":null}`);

let asking;
const ask = () => (asking.sent < asking.count ? frame(`{"id":${asking.sent++},${question}`) : "");

function answer({ id, method, params }) {
  if (method === "turn/start") return frame(`{"jsonrpc":"2.0","id":${id},"result":${result}}`);
  if (method === "stream") {
    for (let round = 0; round < params.rounds; round++) process.stdout.write(stream);
    return done(id);
  }
  if (method === "ask") {
    asking = { id, count: params.count, sent: 0, answered: 0 };
    return Array.from({ length: params.inFlight }, ask).join("");
  }
  return ++asking.answered === asking.count ? done(asking.id) : ask();
}

readFrames(process.stdin, framing, (texts) => {
  const replies = texts.map((text) => answer(JSON.parse(text))).join("");
  if (replies) process.stdout.write(replies);
});
