import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { corpus, generate, REPOSITORY, run } from "../support/project.js";
import { scripted } from "../support/scripted.js";

const files = { "turn.ts": readFileSync(join(import.meta.dirname, "codex-turn.ts"), "utf8") };
const current = generate(corpus("codex/0.177.4.json"), files, { types: ["node"] });

for (const [decision, status] of [
  ["accept", "completed"],
  ["decline", "declined"],
]) {
  test(`a client generated from 0.177.4 completes a turn on the real server, with \`${decision}\``, () => {
    const printed = run(join(REPOSITORY, "tests/peers/with-codex"), ["node", "turn.js", decision], {
      cwd: current.folder,
    });
    const { asked, ...outcome } = JSON.parse(printed);
    assert.match(asked.join("\n"), /^.*touch hello\.txt.*$/);
    assert.deepEqual(outcome, {
      commands: [status],
      faults: [],
      turn: "completed",
      ran: decision === "accept",
    });
  });
}

const clients = { "0.177.4": current, "0.114.0": generate(corpus("codex/0.114.0.json")) };

for (const [release, { load }] of Object.entries(clients)) {
  test(`a client generated from ${release} hears every notification recorded from 0.177.4`, async () => {
    const folder = corpus("recordings/0.177.4");
    const notifications = readdirSync(folder)
      .flatMap((name) => readFileSync(join(folder, name), "utf8").trim().split("\n"))
      .map((line) => JSON.parse(line))
      .filter(({ from, message }) => from === "server" && message.method && !("id" in message))
      .map(({ message }) => message);
    assert.ok(notifications.length > 100);

    const heard = [];
    const onUnknownNotification = (_, params) => heard.push(params);
    const { client, say, faults } = scripted(
      { onUnknownNotification },
      (await load("client.js")).createClient,
    );
    for (const method of new Set(notifications.map((each) => each.method)))
      client.on(method, (params) => heard.push(params));
    await say(...notifications);
    assert.deepEqual(faults.map(String), []);
    assert.deepEqual(
      heard,
      notifications.map(({ params }) => params),
    );
  });
}
