// Runs the story in Node, and then bundled in Chromium. The test defines `url` and `modules`.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";
import { story } from "./generated/script.js";

const require = createRequire(`${modules}/`);
globalThis.WebSocket ??= require("ws");
console.log((await story(url)).join("\n"));

const options = { entryPoints: ["generated/script.js"], bundle: true, globalName: "page", write: false };
const [bundle] = require("esbuild").buildSync(options).outputFiles;
const { launchBrowser } = await import(pathToFileURL(`${modules}/../test/support/browser.js`));
const browser = await launchBrowser();
try {
  const page = await browser.newPage();
  await page.addScriptTag({ content: bundle.text });
  console.log((await page.evaluate((address) => globalThis.page.story(address), url)).join("\n"));
} finally {
  await browser.close();
}
