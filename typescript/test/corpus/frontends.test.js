// Builds each project of docs/frontends.md from the page alone, with the packages that it installs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { REPOSITORY, buildProgram, run, scratch } from "../support/project.js";

const sections = readFileSync(join(REPOSITORY, "docs/frontends.md"), "utf8").split(/^## /m);
const PATH = [dirname(buildProgram("wiredrift")), process.env.PATH].join(delimiter);

/** Saves the shared files and those of one section, and runs its commands. */
function follow(heading) {
  const text = ["In both projects", heading].map((start) => sections.find((s) => s.startsWith(start))).join("");
  const files = [...text.matchAll(/^```\w+ file=(\S+)\n(.*?)^```/gms)].map(([, path, content]) => [path, content]);
  const cwd = scratch(Object.fromEntries(files));
  const [, commands] = /^```sh\n(.*?)^```/ms.exec(text);
  const env = { ...process.env, PATH, NO_COLOR: "1" };
  return { cwd, printed: run("bash", ["-ec", `exec 2>&1\n${commands}`], { cwd, env, timeout: 600_000 }) };
}

test("the Vite app passes its test, and its build runs in a browser", async (t) => {
  const { cwd, printed } = follow("Vite and Vitest");
  assert.match(printed, /Tests +1 passed/);

  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.route("**/*", (route) => {
    const { pathname } = new URL(route.request().url());
    if (pathname !== "/rpc") return route.fulfill({ path: join(cwd, "dist", pathname) });
    const body = `{"jsonrpc":"2.0","id":${route.request().postDataJSON().id},"result":{"id":9007199254740993,"text":"Milk"}}`;
    return route.fulfill({ contentType: "application/json", body });
  });
  await page.goto("http://localhost/index.html");
  await page.getByLabel("Note").fill("Milk");
  await page.getByRole("button").click();
  assert.equal(await page.locator("output:not(:empty)").textContent(), "Saved as note 9007199254740993");
});

test("the Jest project passes its test, in Node and in jsdom", () => {
  assert.equal(follow("Jest").printed.match(/Tests: +1 passed/g).length, 2);
});
