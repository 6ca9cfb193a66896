import { createClient, isErrorOf, webSocket } from "./client.js";
import { writeJson } from "./index.js";

/** Talks to the ledger's server, and says what happened. */
export async function story(url: string): Promise<string[]> {
  const said: string[] = [];
  const client = createClient(webSocket(url));
  client.handle("confirm", (key) => {
    said.push(`asked to confirm: ${key.id}`);
    return key;
  });
  const told = new Promise<bigint>((resolve) => client.on("deleted", ({ id }) => resolve(id)));

  const entry = await client.request("newest");
  said.push(`newest: ${entry.id}`);
  said.push(`deleted: ${await client.request("delete", { id: entry.id })}`, `told of: ${await told}`);
  await client.request("delete", { id: entry.id - 1n }).catch((error: unknown) => {
    if (isErrorOf(error, "delete", "Missing")) said.push(`missing: ${error.data.id}`);
  });
  said.push(`echoed: ${writeJson(await client.request("echo", entry)) === writeJson(entry)}`);
  const [echoed, gauge] = await Promise.all(
    client.batch(() => [client.request("echo", entry), client.request("measure")] as const),
  );
  said.push(`in a batch: ${echoed.id} ${gauge.level}`);
  said.push(`reminder: ${(await client.request("remind", { at: 2n ** 64n - 1n })).id}`);
  await client.request("unmarked").catch((error: Error) => said.push(error.message));
  await client.close();
  return said;
}
