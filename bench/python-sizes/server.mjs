// node server.mjs FILE FRAMING: answers calls, one at a time, with the results that FILE lists, in a loop.

import { readFileSync } from "node:fs";

const [file, framing] = process.argv.slice(2);
const results = readFileSync(file, "utf8").split("\n");
let [unread, answered] = ["", 0];

function isWhole(text) {
  if (framing === "lines") return text.endsWith("\n");
  const header = /^Content-Length: (\d+)\r\n\r\n/.exec(text);
  return header !== null && text.length === header[0].length + Number(header[1]);
}

process.stdin.setEncoding("latin1").on("data", (chunk) => {
  unread += chunk;
  if (!isWhole(unread)) return;
  const [, id] = /"id":(\d+)/.exec(unread);
  const reply = `{"jsonrpc":"2.0","id":${id},"result":${results[answered++ % results.length]}}`;
  unread = "";
  if (framing === "lines") process.stdout.write(`${reply}\n`);
  else process.stdout.write(`Content-Length: ${Buffer.byteLength(reply)}\r\n\r\n${reply}`);
});
