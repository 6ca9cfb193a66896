// Starts the reference host and the console's page, both on loopback, and prints the address to open.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { startHost } from "./host.js";
import { site } from "./site.js";

function fail(message: string): never {
  console.error(`error: ${message}`);
  process.exit(1);
}

try {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  // npm runs a script in the package's folder, and tells where it was called from.
  const host = await startHost(origin, process.env["INIT_CWD"] ?? process.cwd());
  host.process.on("exit", () => fail("the host has ended"));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());

  server.on("request", await site(host.address.origin));
  console.log(`Approval console: ${origin}/#${host.address.searchParams}`);
} catch (error) {
  fail(error instanceof Error ? error.message : String(error));
}
