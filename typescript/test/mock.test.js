// `wiredrift mock` on each transport, with the generated client, and from pages in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { WebSocket } from "ws";
import { BANK } from "./support/bank.js";
import { launchBrowser } from "./support/browser.js";
import { listen, recording, WIREDRIFT } from "./support/mock.js";
import { generate } from "./support/project.js";

const payment = { account: "savings", amount: 5 };
const { folder, load } = generate(BANK, {
  "confirmed.jsonl": recording(
    ["client", { id: 70, method: "pay", params: payment }],
    ["server", { id: 0, method: "confirm", params: payment }],
    ["client", { id: 0, result: null }],
    ["server", { id: 70, result: null }],
  ),
  "twice.jsonl": recording(
    ...[1, 2].flatMap((id) => [
      ["client", { id, method: "pay", params: { ...payment, amount: id } }],
      ["server", { id, result: null }],
    ]),
  ),
});
const { createClient, http, webSocket } = await load("client.js");
const { childProcess } = await load("node.js");

const transports = {
  stdio: (_, ...args) => childProcess(WIREDRIFT, ["mock", BANK, ...args], { stderr: "ignore" }),
  WebSocket: async (t, ...args) => webSocket(new WebSocket((await listen(t, BANK, ...args)).ws)),
  HTTP: async (t, ...args) => http((await listen(t, BANK, ...args)).http),
};

async function connect(t, over, replayed) {
  const args = replayed ? ["--replay", join(folder, replayed)] : [];
  const client = createClient(await transports[over](t, ...args), { onError() {} });
  t.after(() => client.close());
  return client;
}

for (const over of Object.keys(transports)) {
  test(`over ${over}, calls and batches get examples, and wrong ones their errors`, async (t) => {
    const client = await connect(t, over);
    const calls = client.batch(() => [client.request("pay", payment), client.request("unwatchBalance", [1])]);
    assert.deepEqual(await Promise.all(calls), [null, false]);
    await assert.rejects(client.requestUntyped("pay", {}), { code: -32602, data: { path: "/account" } });
    await assert.rejects(client.requestUntyped("steal"), { code: -32601 });
  });

  test(`over ${over}, a replay takes calls out of order, and says where one is skipped`, async (t) => {
    const [client, skipping] = [await connect(t, over, "twice.jsonl"), await connect(t, over, "twice.jsonl")];
    const calls = [2, 1].map((amount) => client.request("pay", { ...payment, amount }));
    assert.deepEqual(await Promise.all(calls), [null, null]);
    await assert.rejects(skipping.request("pay", { ...payment, amount: 2 }), /twice\.jsonl:1: .* expected 1, found 2/);
  });
}

for (const over of ["stdio", "WebSocket"]) {
  test(`over ${over}, a replay asks the client, and ends if it answers otherwise`, async (t) => {
    const [client, declining] = [await connect(t, over, "confirmed.jsonl"), await connect(t, over, "confirmed.jsonl")];
    client.handle("confirm", () => null);
    assert.equal(await client.request("pay", payment), null);
    await assert.rejects(declining.request("pay", payment), /confirmed\.jsonl:3: the reply to `confirm` differs/);
  });
}

test("over plain HTTP, a replay starts again at its end, and refuses to ask the client", async (t) => {
  const client = await connect(t, "HTTP", "twice.jsonl");
  for (const amount of [1, 2, 1, 2]) assert.equal(await client.request("pay", { ...payment, amount }), null);
  await assert.rejects((await connect(t, "HTTP", "confirmed.jsonl")).request("pay", payment), /connect by WebSocket/);
});

test("a request that names another host is refused", async (t) => {
  const mock = await listen(t, BANK);
  const status = async (headers) => {
    const [response] = await once(request(mock.http, { method: "POST", headers }).end("[]"), "response");
    return response.resume().statusCode;
  };
  assert.equal(await status({ host: "localhost:1", origin: "http://localhost:5173" }), 200);
  for (const headers of [{ host: "site.test" }, { origin: "https://site.test" }, { origin: "null" }]) {
    assert.equal(await status(headers), 403);
    assert.match(await mock.logged(), /serves only localhost/);
  }
});

/** Runs in a page, and says how each way of calling went. */
async function callFromPage(urls) {
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "unwatchBalance", params: [1] });
  const headers = { "content-type": "application/json", authorization: "Bearer x" };
  const posted = fetch(urls.http, { method: "POST", headers, body }).then((response) => response.json());
  const socket = new globalThis.WebSocket(urls.ws);
  const heard = new Promise((resolve, reject) => {
    socket.addEventListener("open", () => socket.send(body));
    socket.addEventListener("message", ({ data }) => resolve(JSON.parse(data)));
    socket.addEventListener("error", reject);
  });
  return (await Promise.allSettled([posted, heard])).map(({ value }) => value?.result ?? "refused");
}

test("in a browser, a page on localhost is served and a page of another host is not", async (t) => {
  const { ws, http: url, logged } = await listen(t, BANK);
  const site = createServer((_, response) => response.setHeader("content-type", "text/html").end("<p>"));
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  // The name leads to this test's own site, as after DNS rebinding.
  const browser = await launchBrowser({ args: ["--host-resolver-rules=MAP site.test 127.0.0.1"] });
  t.after(() => browser.close());
  const page = await browser.newPage();

  await page.goto(`http://localhost:${site.address().port}`);
  assert.deepEqual(await page.evaluate(callFromPage, { ws, http: url }), [false, false]);
  await page.goto(`http://site.test:${site.address().port}`);
  assert.deepEqual(await page.evaluate(callFromPage, { ws, http: url }), ["refused", "refused"]);
  assert.match(await logged(), /the origin "http:\/\/site\.test/);
  assert.equal((await page.goto(url.replace("127.0.0.1", "site.test"))).status(), 403);
});
