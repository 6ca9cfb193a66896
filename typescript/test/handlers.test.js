import assert from "node:assert/strict";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { RpcError } from "wiredrift-protocol/app-server/client";
import { APPROVAL, approval, delta, holdApprovals, scripted } from "./support/scripted.js";

const accept = { decision: "accept" };
const accepted = (id) => ({ jsonrpc: "2.0", id, result: accept });
const codes = (replies) => replies.map(({ id, error }) => [id, error.code]);
const resolved = (requestId) => ({
  method: "serverRequest/resolved",
  params: { threadId: "thread", requestId },
});

test("open requests are answered in any order, each with its own kind of id", async () => {
  const { client, say, sent } = scripted();
  const asked = holdApprovals(client);
  await say(approval(0), approval("0"), approval(null));
  for (const { answer } of asked.toReversed()) answer(accept);
  await setImmediate();
  assert.deepEqual(sent, [accepted(null), accepted("0"), accepted(0)]);
});

test("a request with no handler gets an error, never a guess", async () => {
  const { client, say, sent, faults } = scripted();
  client.handle(APPROVAL, () => accept)();
  await say(approval(1), { id: 2, method: "toString" });
  assert.deepEqual(codes(sent), [
    [1, -32601],
    [2, -32601],
  ]);
  assert.equal(faults.length, 2);
});

test("a malformed request never reaches the handler", async () => {
  const { client, say, sent } = scripted();
  const asked = holdApprovals(client);
  const hugeId = JSON.stringify(approval(7)).replace("7", "9007199254740993");
  await say(approval(1, 5), { id: 2, method: 5 }, approval({}), hugeId);
  assert.deepEqual(codes(sent), [
    [1, -32602],
    [2, -32600],
    [null, -32600],
    [2 ** 53, -32600],
  ]);
  assert.match(sent[0].error.message, /\/approvalId/);
  assert.deepEqual(asked, []);
});

test("an RpcError is the reply; any other failure stays in the client", async () => {
  const { client, say, sent, faults } = scripted({ maxFrameBytes: 500 });
  const handlers = [
    () => Promise.reject(new RpcError(-32000, "not now", { retry: true })),
    () => assert.fail("a secret"),
    () => ({ decision: { toJSON: assert.fail } }),
    () => ({ decision: "x".repeat(500) }),
  ];
  for (const [id, handler] of handlers.entries()) {
    client.handle(APPROVAL, handler);
    await say(approval(id));
  }
  assert.deepEqual(sent[0].error, { code: -32000, message: "not now", data: { retry: true } });
  assert.deepEqual(codes(sent.slice(1)), [
    [1, -32603],
    [2, -32603],
    [3, -32603],
  ]);
  assert.doesNotMatch(JSON.stringify(sent), /secret/);
  assert.equal(faults.length, 3);
});

test("a request that is sent again is asked once and answered once", async () => {
  const { client, say, sent } = scripted();
  const asked = holdApprovals(client);
  await say(approval(0), approval(0));
  assert.equal(asked.length, 1);
  asked[0].answer(accept);
  await setImmediate();
  assert.deepEqual(sent, [accepted(0)]);
});

test("an answer never passes for that of another question with the same id", async () => {
  const { client, say, sent } = scripted();
  const asked = holdApprovals(client);
  await say(approval(0, "ls"), approval(0, "rm"));
  asked[0].answer(accept);
  await setImmediate();
  assert.deepEqual(
    asked.map(({ signal }) => signal.aborted),
    [true, false],
  );
  assert.deepEqual(sent, []);
});

test("a request that is resolved elsewhere aborts its handler and gets no reply", async () => {
  const { client, say, sent } = scripted();
  const asked = holdApprovals(client);
  await say(approval(0), approval(1), resolved(0), resolved(9));
  assert.deepEqual(
    asked.map(({ signal }) => signal.aborted),
    [true, false],
  );
  for (const { answer } of asked) answer(accept);
  await setImmediate();
  assert.deepEqual(sent, [accepted(1)]);
});

test("a batch gets one array of replies, or none if it has no requests", async () => {
  const { client, say, sent } = scripted();
  const asked = holdApprovals(client);
  await say([delta("a")], [approval(1), delta("b"), approval(2), approval(3)], resolved(2));
  for (const { answer } of asked) answer(accept);
  await setImmediate();
  assert.deepEqual(sent, [[accepted(1), accepted(3)]]);
});

test("requests past the limit are refused until there is room", async () => {
  const { client, say, sent } = scripted({ maxOpenRequests: 1 });
  const asked = holdApprovals(client);
  await say(approval(1), approval(2), resolved(1), approval(3));
  assert.deepEqual(codes(sent), [[2, -32603]]);
  assert.equal(asked.length, 2);
});
