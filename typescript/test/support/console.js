import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PACKAGE } from "./project.js";


/** Starts the console as `npm run console` does after building it, with commands to run in `cwd`. */
export async function startConsole(cwd) {
  const options = { env: { ...process.env, INIT_CWD: cwd }, stdio: ["ignore", "pipe", "inherit"] };
  const child = spawn(process.execPath, [join(PACKAGE, "examples/console/dist/server/start.js")], options);
  const exited = once(child, "exit");
  for await (const line of createInterface(child.stdout)) {
    return { address: new URL(line.split(" ").at(-1)), stop: () => (child.kill(), exited) };
  }
  throw new Error("the console printed no address");
}

/** A person at one tab of the console. Keys go wherever the focus is. */
export class Person {
  static async open(t, context, url) {
    const page = await context.newPage();
    page.setDefaultTimeout(60_000);
    t.after(() => page.close());
    await page.goto(String(url));
    return new Person(page);
  }

  constructor(page) {
    this.page = page;
  }

  type(text) {
    return this.page.keyboard.type(text, { delay: 60 });
  }

  press(key) {
    return this.page.keyboard.press(key);
  }

  connected() {
    return this.page.locator("#connection", { hasText: /^Connected$/ }).waitFor();
  }

  /** Enters a command at once, for a test that is not about typing. */
  async run(command) {
    await this.connected();
    const count = await this.page.locator(".run").count();
    await this.page.keyboard.insertText(command);
    await this.press("Enter");
    await this.page.locator(".run").nth(count).waitFor();
  }

  /** Waits until a question with this text takes answers, and gives its facts by label. */
  async question(text) {
    const card = this.page.locator(".question", { hasText: text });
    await card.locator("button:enabled").nth(2).waitFor();
    const [labels, values] = await Promise.all(
      ["dt", "dd"].map((tag) => card.locator(tag).allTextContents()),
    );
    return Object.fromEntries(labels.map((label, index) => [label, values[index]]));
  }

  async answer(text, key) {
    await this.question(text);
    await this.press(key);
  }

  /** Waits for the status of the last run. */
  sees(status) {
    return this.page.locator(".run:last-child .badge", { hasText: status }).waitFor();
  }

  /** Waits for text in the last run's output, and gives all of that output. */
  output(text) {
    return this.page.locator(".run:last-child .output", { hasText: text }).textContent();
  }

  verdicts() {
    return this.page.locator(".run:last-child .verdict").allTextContents();
  }

  commandLine() {
    return this.page.locator("#command").inputValue();
  }
}
