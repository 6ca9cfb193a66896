// The console in headless Chromium, against the real host, sidecar and zsh.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchBrowser, startConsole } from "./support/console.js";
import { scratch } from "./support/project.js";

const cwd = scratch();
const { address, stop } = await startConsole(cwd);
after(stop);
const browser = await launchBrowser();
after(() => browser.close());

async function open(t, url = address, options = {}) {
  const page = await browser.newPage(options);
  t.after(() => page.close());
  await page.goto(String(url));
  return page;
}

/** Types wherever the focus is, as a person with no mouse would. */
async function type(page, command) {
  await page.waitForSelector("#command:focus");
  await page.keyboard.type(`${command}\n`);
}

async function question(page, args) {
  const card = page.locator(".question:focus", { hasText: args });
  await card.locator("button:enabled").last().waitFor();
  return card.locator("dd").allTextContents();
}

const badge = (page, text) => page.locator(".run:last-child .badge", { hasText: text }).waitFor();

test("by keyboard alone, one program is approved and the next declined", async (t) => {
  const page = await open(t);
  await type(page, "mkdir -v approved && touch declined");
  const [program, args, folder] = await question(page, "mkdir");
  assert.match(program, /^\/.+/);
  assert.deepEqual([args, folder], ["mkdir -v approved", cwd]);
  await page.keyboard.press("y");

  await question(page, "touch");
  await page.getByRole("log").getByText("created directory").waitFor();
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);

  await badge(page, /Exit [1-9]/);
  assert.deepEqual(await page.locator(".verdict").allTextContents(), ["Approved", "Declined"]);
  assert.deepEqual(
    ["approved", "declined"].map((name) => existsSync(join(cwd, name))),
    [true, false],
  );
  await type(page, "true");
  await badge(page, "Exit 0");
});

test("output and arguments are text, with hidden characters spelt out", async (t) => {
  const page = await open(t);
  await type(page, String.raw`echo '<img src=x>'; env $'<b>\xe2\x80\xae'`);
  assert.match((await question(page, "env"))[1], /<b>\\u\{202e\}/);
  await page.getByRole("log").getByText("<img src=x>").waitFor();
  assert.equal(await page.locator("img, b").count(), 0);
  await page.keyboard.press("Escape");
  await badge(page, "Stopped");
  assert.equal(await page.locator(".question").count(), 0);
});

test("typing ahead answers no question", async (t) => {
  const page = await open(t);
  await type(page, "touch ahead");
  await question(page, "touch");
  await page.evaluate(() => {
    for (const key of "easy") document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key }));
  });
  await page.getByRole("button", { name: "Decline" }).click();
  await badge(page, /Exit [1-9]/);
  assert.ok(!existsSync(join(cwd, "ahead")));
});

test("a second window shows the run once, and its answer drops the question in the first", async (t) => {
  const first = await open(t);
  await type(first, "echo before; touch shared");
  await question(first, "touch");
  const second = await open(t, `${address}&${new URL(first.url()).hash.slice(1)}`);
  await second.getByRole("button", { name: "Approve", exact: true }).click();
  for (const page of [first, second]) {
    await badge(page, "Exit 0");
    assert.deepEqual(await page.getByRole("log").allTextContents(), ["before\n"]);
    assert.equal(await page.locator(".question").count(), 0);
  }
});

test("the page follows the colour scheme", async (t) => {
  const brightness = async (colorScheme) => {
    const page = await open(t, address, { colorScheme });
    return page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
  };
  assert.ok((await brightness("light")) > 200 && (await brightness("dark")) < 50);
});

test("the token is in nothing that is served, leaves the address bar, and outlives a reload", async (t) => {
  const token = new URLSearchParams(address.hash.slice(1)).get("token");
  for (const path of ["/", "/main.js", "/style.css"]) {
    assert.ok(!(await (await fetch(new URL(path, address))).text()).includes(token));
  }
  const page = await open(t);
  await page.waitForSelector("#command:focus");
  assert.ok(!page.url().includes(token));
  await page.reload();
  await page.waitForSelector("#command:focus");
});

test("a page with no token, or a wrong one, says what to do", async (t) => {
  for (const fragment of ["", "#token=wrong"]) {
    const page = await open(t, `${address.origin}/${fragment}`);
    await page.getByRole("alert").getByText("npm run console").waitFor();
    assert.ok(await page.locator("#command").isDisabled());
  }
});

test("a page of another origin cannot connect, even with the token", async (t) => {
  const page = await open(t);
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

test("stopping the console ends the host, and the page says so", async (t) => {
  const page = await open(t);
  await page.waitForSelector("#command:focus");
  await stop();
  await page.getByText("Disconnected").waitFor();
});
