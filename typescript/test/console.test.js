// The console in headless Chromium, against the real host, sidecar and zsh.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, describe, test } from "node:test";
import { launchBrowser } from "./support/browser.js";
import { Person, startConsole } from "./support/console.js";
import { scratch } from "./support/project.js";

const [APPROVE, FOR_SESSION, DECLINE] = ["Alt+y", "Alt+s", "Alt+n"];
const WHOLE = "Run this whole command?";

const cwd = scratch();
const has = (name) => existsSync(join(cwd, name));
const { address, stop } = await startConsole(cwd);
after(stop);
const browser = await launchBrowser();
after(() => browser.close());

async function open(t, options = {}, url = address) {
  const context = await browser.newContext(options);
  const person = await Person.open(t, context, url);
  t.after(() => context.close());
  return person;
}

/** Stands between the page and the host. While `isHeld`, what the page sends waits in `held`. */
async function tapLink({ page }) {
  const link = { isHeld: false, held: [], isDown: false };
  await page.routeWebSocket(/token/, (socket) => {
    if (link.isDown) return socket.close();
    const host = socket.connectToServer();
    socket.onMessage((frame) => (link.isHeld ? link.held.push(() => host.send(frame)) : host.send(frame)));
    link.cut = () => Promise.all([socket.close(), host.close()]);
  });
  await page.reload();
  return link;
}

describe("the command line", () => {
  test("takes what is typed while a question is open, wherever the focus was", async (t) => {
    const person = await open(t);
    await person.run("touch a; touch b");
    await person.question("touch a");
    await person.type("sort x");
    await person.page.getByRole("button", { name: "Approve", exact: true }).focus();
    await person.type(" yns\n");
    assert.equal(await person.commandLine(), "sort x yns");
    await person.page.getByText("Not run. A question is open").waitFor();

    await person.answer("touch a", DECLINE);
    await person.answer("touch b", APPROVE);
    await person.sees("Exit 0");
    assert.deepEqual(await person.verdicts(), ["Declined", "Approved"]);
    assert.deepEqual([has("a"), has("b"), await person.commandLine()], [false, true, "sort x yns"]);
  });

  test("loses no key as a command ends", async (t) => {
    writeFileSync(join(cwd, "notes.txt"), "first\n");
    const person = await open(t);
    await person.run("sleep 2");
    await person.question("sleep 2");
    await person.page.getByRole("button", { name: "Approve", exact: true }).click();
    await person.page.keyboard.type("echo more >> notes.txt", { delay: 150 });
    await person.sees("Exit 0");
    await person.press("Enter");
    assert.equal((await person.question(WHOLE)).Command, "echo more >> notes.txt");
    await person.press(APPROVE);
    await person.sees("Exit 0");
    assert.equal(readFileSync(join(cwd, "notes.txt"), "utf8"), "first\nmore\n");
  });

  test("keeps two pasted lines apart", async (t) => {
    const person = await open(t, { permissions: ["clipboard-read", "clipboard-write"] });
    await person.connected();
    await person.page.evaluate(() => navigator.clipboard.writeText("touch one\ntouch two"));
    await person.page.getByRole("heading", { level: 1 }).click();
    await person.press("Control+v");
    assert.equal(await person.commandLine(), "touch one\ntouch two");
    await person.press("Enter");
    for (const line of ["touch one", "touch two"]) {
      assert.equal((await person.question(line)).Arguments, line);
      await person.press(APPROVE);
    }
    await person.sees("Exit 0");
  });

  test("says why Enter does nothing", async (t) => {
    const person = await open(t);
    await person.connected();
    await person.press("Enter");
    await person.page.getByText("Type a command first").waitFor();
    await person.run("sleep 600");
    await person.answer("sleep", APPROVE);
    await person.type("ls\n");
    await person.page.getByText("A command is running").waitFor();
    await person.page.getByRole("button", { name: "Stop" }).click();
    await person.sees("Stopped");
    assert.deepEqual([await person.commandLine(), await person.page.textContent("#hint")], ["ls", ""]);
  });
});

describe("a question", () => {
  test("outlives a double click on Run, and on the answer before it", async (t) => {
    const person = await open(t);
    const { mouse } = person.page;
    async function doubleClick(name, between) {
      await person.page.getByRole("button", { name, exact: true }).click();
      await person.question(between);
      await mouse.down({ clickCount: 2 });
      await mouse.up({ clickCount: 2 });
    }
    await person.connected();
    await person.type("touch c; touch d");
    await doubleClick("Run", "touch c");
    await doubleClick("Approve", "touch d");
    await person.answer("touch d", DECLINE);
    await person.sees("Exit 126");
    assert.deepEqual(await person.verdicts(), ["Approved", "Declined"]);
  });

  test("comes back after a reload, with the earlier answers", async (t) => {
    const person = await open(t);
    await person.run("mkdir -v e; touch f; touch g");
    await person.answer("mkdir", APPROVE);
    await person.answer("touch f", DECLINE);
    await person.question("touch g");
    await person.page.reload();
    await person.question("touch g");
    assert.deepEqual(await person.verdicts(), ["Approved", "Declined"]);
    await person.output("created directory");
    await person.press(APPROVE);
    await person.sees("Exit 0");
    assert.deepEqual(["e", "f", "g"].map(has), [true, false, true]);
  });

  test("comes back after a lost link, which the page explains", async (t) => {
    const person = await open(t);
    await person.connected();
    const link = await tapLink(person);
    await person.run("touch h");
    await person.question("touch h");
    link.isDown = true;
    await link.cut();
    await person.page.getByRole("alert").getByText("Trying again").waitFor();
    await person.sees("Unknown");
    await person.type("ls\n");
    await person.page.getByText("Not run. There is no link").waitFor();
    link.isDown = false;
    await person.answer("touch h", APPROVE);
    await person.sees("Exit 0");
    assert.equal(await person.page.locator(".run").count(), 1);
  });

  test("that two tabs answer shows in both what the host did", async (t) => {
    const first = await open(t);
    await first.connected();
    const link = await tapLink(first);
    await first.run("touch raced; touch shared");
    const second = await Person.open(t, first.page.context(), first.page.url());
    link.isHeld = true;
    await first.answer("touch raced", DECLINE);
    await second.answer("touch raced", APPROVE);
    await second.question("touch shared");
    assert.equal(link.held.length, 1);
    link.held[0]();
    await second.press(DECLINE);
    for (const person of [first, second]) {
      await person.sees("Exit 126");
      assert.deepEqual(await person.verdicts(), ["Approved", "Declined"]);
      assert.equal(await person.page.locator(".question").count(), 0);
    }
    assert.deepEqual(["raced", "shared"].map(has), [true, false]);
  });

  test("about a whole command says why, and declining it changes nothing", async (t) => {
    const person = await open(t);
    await person.run("print > never");
    assert.match((await person.question(WHOLE)).Why, /`>`/);
    await person.press(DECLINE);
    await person.sees("Declined");
    assert.ok(!has("never"));
  });

  test("says what a session approval covers, and shows what it does not", async (t) => {
    const write = (word) => writeFileSync(join(cwd, "tool"), `#!/bin/sh -e\necho ${word}`, { mode: 0o755 });
    write("old");
    const person = await open(t);
    await person.run("./tool; ./tool; ./tool");
    assert.match((await person.question("Start tool?")).Interpreter, /sh -e$/);
    await person.page.getByText("covers this unchanged file").waitFor();
    await person.press(FOR_SESSION);
    await person.sees("Exit 0");
    assert.deepEqual(await person.verdicts(), ["Approved for session", "Ran on session approval, 2 times"]);

    await person.run("MODE='<b>' ./tool");
    await person.answer(WHOLE, APPROVE);
    assert.equal((await person.question("Start tool?")).Environment, "MODE=<b>");
    await person.press(DECLINE);
    await person.sees("Exit 126");

    write("new");
    await person.run("./tool");
    assert.match((await person.question("Start tool?")).Changed, /tool/);
  });

  test("spells out hidden characters", async (t) => {
    const person = await open(t);
    await person.run("env '<b>\u202e'");
    assert.match((await person.question("env")).Arguments, /<b>\\u\{202e\}/);
    await person.press("Escape");
    await person.sees("Stopped");
    assert.deepEqual([await person.verdicts(), await person.page.locator("b").count()], [["Not run"], 0]);
  });

  test("keeps its program and its answers in view at 320 px, however long it is", async (t) => {
    const person = await open(t, { viewport: { width: 320, height: 568 } });
    await person.run(`seq 100; touch ${"long-name ".repeat(300)}`);
    await person.answer("seq", APPROVE);
    await person.question("Start touch?");
    await person.page.getByText("Scroll to read it").waitFor();
    for (const part of await person.page.locator(".question :is(h2, .program, button), #command").all()) {
      const isInView = await part.evaluate((element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        const isAt = (x, y) => element.contains(document.elementFromPoint(x, y));
        return isAt(left + 4, top + 4) && isAt(right - 4, bottom - 4);
      });
      assert.ok(isInView, await part.textContent());
    }
    assert.equal(await person.page.evaluate(() => document.documentElement.scrollWidth), 320);
  });
});

describe("output", () => {
  test("that floods reaches the page in small parts, and Esc stops it", async (t) => {
    const person = await open(t);
    await person.connected();
    const [socket] = await Promise.all([person.page.waitForEvent("websocket"), person.page.reload()]);
    const deltas = [];
    socket.on(
      "framereceived",
      ({ payload }) => payload.includes("outputDelta") && deltas.push(payload.length),
    );
    const started = Date.now();
    await person.run("yes");
    await person.answer("yes", APPROVE);
    await person.page.getByText(/,\d{3},\d{3} earlier lines/).waitFor();
    await person.press("Escape");
    await person.sees("Stopped");
    assert.ok(deltas.length > 0);
    assert.ok(Math.max(...deltas) < 200_000 && deltas.length <= (Date.now() - started) / 100 + 5);
  });

  test("that is long ends in whole lines, with a count of the rest, also after a reload", async (t) => {
    const person = await open(t);
    await person.run("seq 200000");
    await person.answer("seq", APPROVE);
    const expected = Array.from({ length: 5000 }, (_, index) => `${195_001 + index}\n`).join("");
    for (const _ of ["first", "reloaded"]) {
      await person.sees("Exit 0");
      await person.page.getByText("195,000 earlier lines are not shown").waitFor();
      assert.equal(await person.output("200000"), expected);
      await person.page.reload();
    }
  });

  test("has its colours and overwritten lines, and is never markup", async (t) => {
    const lines = [
      "\x1b[31mred\x1b[0m <img src=x> 日本語 \x1b[38;5;208morange\x1b[38;2;1;2;3mdark\x1b[0m",
      "\x1b[1m10% of a long way\x1b[0m\r\x1b[K100%",
      `\x1b]8;;file:///\x07link\x1b]8;;\x07\x1b[2J\x1b[?1049h\x1bc\x1b[2000000000b ${"wide ".repeat(99)}end`,
    ];
    writeFileSync(join(cwd, "codes"), lines.join("\n"));
    const person = await open(t);
    await person.run("cat codes");
    await person.answer("cat", APPROVE);
    const expected = `red <img src=x> 日本語 orangedark\n100%\nlink ${"wide ".repeat(99)}end`;
    assert.equal(await person.output("end"), expected);
    const colour = (text) =>
      person.page.getByText(text, { exact: true }).evaluate((span) => getComputedStyle(span).color);
    assert.deepEqual(await Promise.all(["red", "orange", "dark"].map(colour)), [
      "rgb(184, 38, 47)",
      "rgb(255, 135, 0)",
      "rgb(1, 2, 3)",
    ]);
    assert.equal(await person.page.locator("img").count(), 0);
  });
});

describe("the page", () => {
  test("follows the colour scheme", async (t) => {
    const brightness = async (colorScheme) => {
      const { page } = await open(t, { colorScheme });
      return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    };
    assert.ok((await brightness("light")) > 200 && (await brightness("dark")) < 50);
  });

  test("is served without the token, which also leaves the address bar", async (t) => {
    const token = new URLSearchParams(address.hash.slice(1)).get("token");
    for (const path of ["/", "/main.js", "/style.css"]) {
      assert.ok(!(await (await fetch(new URL(path, address))).text()).includes(token));
    }
    const person = await open(t);
    await person.connected();
    assert.ok(!person.page.url().includes(token));
  });

  test("says what to do with no token or a wrong one, and that a thread is gone", async (t) => {
    for (const [url, advice] of [
      [address.origin, "npm run console"],
      [`${address.origin}/#token=wrong`, "npm run console"],
      [`${address}&thread=gone`, "new session"],
    ]) {
      const { page } = await open(t, {}, url);
      await page.getByRole("alert").getByText(advice).waitFor();
    }
  });

  test("of another origin cannot connect, even with the token", async (t) => {
    const person = await open(t);
    const { page } = person;
    await person.connected();
    const [socket] = await Promise.all([page.waitForEvent("websocket"), page.reload()]);
    const other = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
    t.after(() => other.close());
    await once(other, "listening");
    const connects = (url) =>
      new Promise((resolve) =>
        Object.assign(new WebSocket(url), { onopen: () => resolve(true), onerror: () => resolve(false) }),
      );
    assert.equal(await page.evaluate(connects, socket.url()), true);
    await page.goto(`http://127.0.0.1:${other.address().port}`);
    assert.equal(await page.evaluate(connects, socket.url()), false);
  });

  test("says so when the console is stopped", async (t) => {
    const person = await open(t);
    await person.connected();
    await stop();
    await person.page.getByText("Disconnected").waitFor();
  });
});
