import { createClient } from "wiredrift-protocol/app-server/client";
import { createServer, memory } from "wiredrift-protocol/app-server/server";

/** A client and a server on `memory()`, and what each reports. */
export function pair(t, { client: ofClient, server: ofServer } = {}, modules = { createClient, createServer }) {
  const [clientEnd, serverEnd] = memory();
  const faults = [];
  const onError = (error) => faults.push(error);
  const server = modules.createServer(serverEnd, { onError, ...ofServer });
  const client = modules.createClient(clientEnd, { onError, ...ofClient });
  t.after(() => client.close());
  return { client, server, faults };
}
