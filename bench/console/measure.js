// How fast the console stops a flood of output, and the memory of its browser and of the reference host.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient, webSocket } from "../../typescript/dist/app-server/client.js";
import { launchBrowser } from "../../typescript/test/support/browser.js";
import { Person, startConsole } from "../../typescript/test/support/console.js";
import { buildProgram, scratch } from "../../typescript/test/support/project.js";

const RUNS = 5;

const peakMegabytes = (pid) =>
  /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] * 1.024e-3;

/** Runs `yes` in a new browser. Gives the time from Esc to "Stopped", and its largest process's peak. */
async function flood(address, seconds) {
  const browser = await launchBrowser();
  const person = await Person.open({ after() {} }, browser, address);
  await person.run("yes");
  await person.answer("yes", "Alt+y");
  await sleep(seconds * 1000);
  const pressed = performance.now();
  await person.press("Escape");
  await person.sees("Stopped");
  const ms = performance.now() - pressed;
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const largest = Math.max(...processInfo.map(({ id }) => peakMegabytes(id)));
  await browser.close();
  return { ms, largest };
}

/** The peak memory of a host after `count` clients have each run `seq 200000` and left. */
async function departures(count) {
  const args = ["--listen", "127.0.0.1:0", "--sidecar", buildProgram("zsh-sidecar")];
  const host = spawn(buildProgram("wiredrift-host"), args);
  const [address] = await once(createInterface(host.stdout), "line");
  for (let index = 0; index < count; index++) {
    const client = createClient(webSocket(address));
    client.handle("item/commandExecution/requestApproval", () => ({ decision: "accept" }));
    await client.request("initialize", { clientInfo: { name: "bench", version: "1" } });
    const { thread } = await client.request("thread/start", {});
    await client.request("turn/start", {
      threadId: thread.id,
      input: [{ type: "text", text: "seq 200000" }],
    });
    await client.waitFor("turn/completed");
    await client.close();
  }
  const peak = peakMegabytes(host.pid);
  host.kill();
  return peak;
}

const { address, stop } = await startConsole(scratch());
for (const seconds of [1, 10]) {
  const runs = [];
  while (runs.length < RUNS) runs.push(await flood(address, seconds));
  const worst = (key) => Math.round(Math.max(...runs.map((run) => run[key])));
  console.log(`Esc after ${seconds} s of yes: ${worst("ms")} ms, largest process ${worst("largest")} MB`);
}
await stop();
for (const count of [100, 300]) {
  console.log(`host after ${count} clients: ${Math.round(await departures(count))} MB`);
}
