import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { test } from "node:test";
import { ClosedError, RpcError, TimeoutError } from "wiredrift-protocol/app-server/client";
import { approval, DELTA, delta, hello, holdApprovals, scripted } from "./support/scripted.js";

const greeting = (id, userAgent = "server") => ({ id, result: { userAgent } });

test("replies find their calls in any order, with or without `jsonrpc`", async () => {
  const { client, sent, say } = scripted();
  const calls = [client.request("initialize", hello), client.request("initialize", hello)];
  client.notify("initialized");
  await say({ jsonrpc: "2.0", ...greeting(2, "second") }, greeting(1, "first"));
  assert.deepEqual(await Promise.all(calls), [{ userAgent: "first" }, { userAgent: "second" }]);
  assert.deepEqual(sent[0], { jsonrpc: "2.0", id: 1, method: "initialize", params: hello });
  assert.deepEqual(sent[2], { jsonrpc: "2.0", method: "initialized" });
});

test("a server request with the id of a pending call is not its reply", async () => {
  const { client, say } = scripted();
  const asked = holdApprovals(client);
  const call = client.request("initialize", hello);
  await say(approval(1), greeting(1));
  assert.equal((await call).userAgent, "server");
  assert.equal(asked.length, 1);
});

const badReplies = {
  "an error": [{ error: { code: -5, message: "no", data: [1] } }, new RpcError(-5, "no", [1])],
  "an error beside a null result": [{ result: null, error: { code: 1, message: "no" } }, { code: 1 }],
  "a malformed error": [{ error: "no" }, { name: "ProtocolError", cause: "no" }],
  "neither result nor error": [{}, { name: "ProtocolError", message: /`initialize` has no result or error/ }],
  "a wrong member": [
    { result: { userAgent: 7 } },
    { name: "InvalidPayloadError", method: "initialize", path: "/userAgent", message: /a string, found 7/ },
  ],
};

for (const [name, [reply, expected]] of Object.entries(badReplies)) {
  test(`a reply with ${name} rejects its call and no other`, async () => {
    const { client, say } = scripted();
    const refused = assert.rejects(client.request("initialize", hello), expected);
    const other = client.request("initialize", hello);
    await say({ id: 1, ...reply }, { ...greeting(2), error: null });
    await Promise.all([refused, other]);
  });
}

test("a method outside the protocol can be called, unchecked", async () => {
  const { client, say } = scripted();
  const call = client.requestUntyped("__proto__", [1]);
  await say({ id: 1, result: 5 });
  assert.equal(await call, 5);
});

test("a call times out, and its late reply is no fault", async () => {
  const { client, say, faults } = scripted({ timeoutMs: 1 });
  const patient = client.request("initialize", hello, { timeoutMs: Infinity });
  await assert.rejects(client.request("initialize", hello), new TimeoutError("initialize", 1));
  await say(greeting(2), greeting(1));
  await patient;
  assert.deepEqual(faults, []);
});

test("a signal rejects a call with its reason, and an aborted one sends nothing", async () => {
  const { client, sent, say } = scripted();
  const controller = new AbortController();
  const { signal } = controller;
  await Promise.all([client.request("initialize", hello, { signal }), say(greeting(1))]);
  assert.equal(getEventListeners(signal, "abort").length, 0);

  const call = client.request("initialize", hello, { signal });
  controller.abort(new Error("enough"));
  await assert.rejects(call, /enough/);
  await assert.rejects(client.request("initialize", hello, { signal }), /enough/);
  assert.equal(sent.length, 2);
});

test("params that are not JSON reject the call", async () => {
  const cycle = [];
  cycle.push(cycle);
  await assert.rejects(scripted().client.requestUntyped("count", cycle), TypeError);
});

test("the code that awaits a reply runs before what follows the reply", async () => {
  const { client, say } = scripted();
  const heard = [];
  const listen = async () => {
    await client.request("initialize", hello);
    await client.waitFor(DELTA);
    client.on(DELTA, (params) => heard.push(params.delta));
  };
  await Promise.all([listen(), say(greeting(1), delta("awaited"), delta("a"), delta("b"))]);
  assert.deepEqual(heard, ["a", "b"]);
});

for (const closer of ["client", "server"]) {
  test(`when the ${closer} closes, all that waits fails, and so does all that follows`, async () => {
    const peer = scripted();
    const { client } = peer;
    const asked = holdApprovals(client);
    const waits = [client.request("initialize", hello, { timeoutMs: 1e6 }), client.waitFor(DELTA)];
    const failures = waits.map((wait) => assert.rejects(wait, ClosedError));
    await peer.say(approval(0));
    if (closer === "server") peer.receiver.closed("the server left");
    await client.close();

    await Promise.all(failures);
    assert.match((await client.closed).message, new RegExp(`^the ${closer}`));
    assert.ok(asked[0].signal.reason instanceof ClosedError);
    await assert.rejects(client.request("initialize", hello), ClosedError);
    await assert.rejects(client.waitFor(DELTA), ClosedError);
    assert.throws(() => client.notify("initialized"), ClosedError);
    assert.equal(peer.closings, 1);
  });
}

test("frames that came before the end are delivered first", async () => {
  const { client, say, receiver } = scripted();
  const waits = [client.request("initialize", hello), client.waitFor(DELTA)];
  void say(greeting(1), delta("last"));
  receiver.closed("gone");
  assert.equal((await Promise.all(waits))[1].delta, "last");
  assert.equal((await client.closed).message, "gone");
});

test("the frame limit counts bytes, and holds both ways", async () => {
  const { client, sent, say } = scripted({ maxFrameBytes: 200 });
  await assert.rejects(client.requestUntyped("m", ["é".repeat(100)]), /larger than 200 bytes/);
  assert.deepEqual(sent, []);
  const call = assert.rejects(client.requestUntyped("m", ["e".repeat(100)]), /frame of over 200 bytes/);
  await say({ id: 2, result: "é".repeat(100) });
  await call;
});

test("a null result is empty if nothing in it is required", async () => {
  const { client, say } = scripted();
  const interrupted = client.request("turn/interrupt", { threadId: "a", turnId: "b" });
  const refused = assert.rejects(client.request("initialize", hello), /null/);
  await say({ id: 1, result: null }, { id: 2, result: null });
  assert.deepEqual(await interrupted, {});
  await refused;
});
