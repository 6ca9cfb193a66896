/** Calls the same server over HTTP. */

import { createClient, http, HttpError, isErrorOf, RpcError } from "./notes/client.js";

const connect = (token: string) =>
  createClient(http(`http://${process.argv[2]}/rpc`, { headers: { authorization: `Bearer ${token}` } }));

function explain(error: unknown): string {
  if (isErrorOf(error, "note/delete", "Forbidden")) return `only ${error.data.owner} may delete it`;
  if (error instanceof RpcError) return error.message;
  if (error instanceof HttpError) return `status ${error.status}`;
  throw error;
}

const { id, text } = await connect("ann-secret").request("note/add", { text: "call Bob", tags: ["today"] });
console.log(`ann added "${text}"`);

const bob = connect("bob-secret");
const calls = bob.batch(() => [bob.request("note/delete", { id }), bob.request("note/watch")]);
for (const outcome of await Promise.all(calls.map((call) => call.catch(explain))))
  console.log("bob:", outcome);

console.log("a stranger:", await connect("a-guess").request("note/delete", { id }).catch(explain));
