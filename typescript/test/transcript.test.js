import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { Session } from "../examples/console/dist/page/session.js";
import { KEPT_CHARACTERS, Transcript } from "../examples/console/dist/page/transcript.js";
import { approval, inTurn, scripted } from "./support/scripted.js";

const turn = (status, id = "turn", items = []) => ({ threadId: "thread", turn: { id, status, items } });
const command = (aggregatedOutput, exitCode) => ({
  type: "commandExecution",
  id: "item",
  aggregatedOutput,
  exitCode,
});
const output = (delta, more) => ({ ...inTurn, itemId: "item", delta, ...more });
const thread = (turns = [turn("inProgress").turn]) => ({ id: "thread", cwd: "/", turns });
const texts = (run) => [...run.outputs.values()].map(({ text }) => text);

function running(turns) {
  const transcript = new Transcript(thread(turns), () => {});
  return { transcript, run: transcript.active };
}

describe("the transcript", () => {
  test("merges deltas, and lets the completed item replace them", () => {
    const { transcript, run } = running();
    transcript.delta(output("a"));
    transcript.itemStarted({ ...inTurn, item: command(null) });
    transcript.delta(output("b"));
    assert.deepEqual(texts(run), ["ab"]);
    transcript.itemCompleted({ ...inTurn, item: command("abc", 0) });
    transcript.delta(output("late"));
    assert.deepEqual(texts(run), ["abc"]);
    assert.equal(run.outputs.get("item").exitCode, 0);
  });

  test("keeps the deltas of an item that completes without its output, or never", () => {
    const { transcript, run } = running();
    transcript.delta(output("a"));
    transcript.delta(output("b", { itemId: "unfinished" }));
    transcript.itemCompleted({ ...inTurn, item: command(null, 1) });
    transcript.turnChanged(turn("completed"));
    assert.deepEqual([run.status, ...texts(run)], ["completed", "a", "b"]);
  });

  test("shows a replayed item once", () => {
    const prompt = { type: "userMessage", id: "prompt", content: [{ type: "text", text: "ls" }] };
    const { transcript, run } = running([turn("inProgress", "turn", [prompt, command("a")]).turn]);
    transcript.delta(output("b"));
    for (const item of [prompt, command("a")]) transcript.itemStarted({ ...inTurn, item });
    assert.deepEqual([run.prompt, ...texts(run)], ["ls", "ab"]);
    for (const _ of [1, 2]) transcript.itemCompleted({ ...inTurn, item: command("ab", 0) });
    assert.deepEqual(texts(run), ["ab"]);
  });

  test("ignores a stale turn, and another thread", () => {
    const { transcript, run } = running([turn("completed", "old").turn, turn("inProgress").turn]);
    for (const status of ["inProgress", "failed"]) transcript.turnChanged(turn(status, "old"));
    transcript.turnChanged({ ...turn("completed"), threadId: "other" });
    transcript.delta(output("stale", { turnId: "old" }));
    transcript.delta(output("foreign", { threadId: "other" }));
    assert.equal(transcript.active, run);
    assert.deepEqual(
      [...transcript.runs.values()].map((each) => [each.status, ...texts(each)]),
      [["completed"], ["inProgress"]],
    );
  });

  test("ends a turn whose end was missed when the next begins", () => {
    const { transcript, run } = running();
    transcript.turnChanged(turn("inProgress", "next"));
    assert.deepEqual([run.status, transcript.active.id], ["interrupted", "next"]);
  });

  test("keeps only the end of endless output", () => {
    const { transcript, run } = running();
    for (let count = 0; count < 1000; count++) transcript.delta(output(`${"x".repeat(10_000)}${count}`));
    const { text, isCut } = run.outputs.get("item");
    assert.ok(isCut && text.endsWith("x999") && text.length <= 2 * KEPT_CHARACTERS);
  });
});

describe("an approval", () => {
  async function asked() {
    const peer = scripted();
    const { transcript } = new Session(peer.client, thread(), () => {});
    await peer.say(approval(0, "first"), approval(1, "second"));
    const { approvals } = transcript.active;
    const replies = () => peer.sent.map(({ id, result }) => [id, result.decision]);
    return { ...peer, transcript, approvals, replies };
  }

  test("can come before its item, and takes only its first decision", async () => {
    const { transcript, approvals, replies } = await asked();
    transcript.decided(approvals.get("second"), "decline");
    transcript.decided(approvals.get("second"), "accept");
    await setImmediate();
    assert.deepEqual(replies(), [[1, "decline"]]);
  });

  test("that is sent again is shown once, even after its answer", async () => {
    const { transcript, approvals, replies, say } = await asked();
    await say(approval(0, "first"));
    transcript.decided(approvals.get("first"), "accept");
    await setImmediate();
    await say(approval(0, "first"));
    assert.deepEqual([...approvals.keys()], ["first", "second"]);
    assert.deepEqual(replies(), [
      [0, "accept"],
      [0, "accept"],
    ]);
  });

  test("that was answered elsewhere is dropped, with no reply", async () => {
    const { approvals, replies, say } = await asked();
    await say({ method: "serverRequest/resolved", params: { threadId: "thread", requestId: 0 } });
    assert.deepEqual([...approvals.keys()], ["second"]);
    assert.deepEqual(replies(), []);
  });

  test("is dropped and declined when its turn ends, and so is a later one", async () => {
    const { approvals, replies, say } = await asked();
    await say({ method: "turn/completed", params: turn("interrupted") }, approval(2));
    assert.equal(approvals.size, 0);
    assert.deepEqual(replies().sort(), [
      [0, "decline"],
      [1, "decline"],
      [2, "decline"],
    ]);
  });

  test("is dropped when the connection ends", async () => {
    const { client, transcript, approvals } = await asked();
    await client.close();
    assert.deepEqual([approvals.size, transcript.active], [0, undefined]);
  });
});
