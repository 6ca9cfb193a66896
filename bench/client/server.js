// The server of both clients. Only its framing differs, and it does as little as it can.

import { recorded } from "./recorded.js";

const [framing, recordings] = process.argv.slice(2);
const { notifications, approval, turnStarted } = recorded(recordings);
const frame = (text) =>
  framing === "lines" ? `${text}\n` : `Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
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

/** Takes the first whole frame, as its body and the rest. Clients send only ASCII here. */
function split(text) {
  if (framing === "lines") {
    const end = text.indexOf("\n");
    return end < 0 ? undefined : [text.slice(0, end), text.slice(end + 1)];
  }
  const start = text.indexOf("\r\n\r\n") + 4;
  const end = start + Number.parseInt(text.slice("Content-Length: ".length, start));
  return start >= 4 && end <= text.length ? [text.slice(start, end), text.slice(end)] : undefined;
}

let unread = "";
process.stdin.setEncoding("latin1").on("data", (chunk) => {
  let replies = "";
  unread += chunk;
  for (let next; (next = split(unread)); unread = next[1]) replies += answer(JSON.parse(next[0]));
  if (replies) process.stdout.write(replies);
});
