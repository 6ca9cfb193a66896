// As much of the bank as the manual's examples use, on standard streams.

import { createInterface } from "node:readline";

const send = (frame) => console.log(JSON.stringify({ jsonrpc: "2.0", ...frame }));
const update = (params) => send({ method: "update", params: { subscription: "a", ...params } });

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (method === "pay") {
    send({ id, error: { code: 409, message: "not enough money", data: { missing: params.amount - 100 } } });
  } else if (method === "watchBalance") {
    send({ id, result: "a" });
    [{ result: 100 }, { result: 70 }, { error: "the account was closed" }].forEach(update);
  }
}
