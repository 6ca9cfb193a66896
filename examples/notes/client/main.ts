/** Ann and Bob connect over WebSocket to the address in the argument, and share a note. */

import { createClient, isErrorOf, webSocket } from "./notes/client.js";

const connect = (token: string) => createClient(webSocket(`ws://${process.argv[2]}/rpc?token=${token}`));
const ann = connect("ann-secret");
const bob = connect("bob-secret");

async function remove(client: typeof ann, id: number): Promise<string> {
  try {
    const note = await client.request("note/delete", { id });
    return `deleted "${note.text}"`;
  } catch (error) {
    if (!isErrorOf(error, "note/delete")) throw error;
    switch (error.kind) {
      case "Forbidden":
        return `only ${error.data.owner} may delete it`;
      case "NotFound":
        return "it is gone";
    }
  }
}

await bob.request("note/watch");
const added = bob.waitFor("note/added");
await ann.request("note/add", { text: "buy milk" });

const { id, owner, text, tags } = await added;
console.log(`bob sees "${text}" from ${owner}, with ${tags.length} tags`);
console.log(`bob: ${await remove(bob, id)}`);
console.log(`ann: ${await remove(ann, id)}`);
console.log(`ann: ${await remove(ann, id)}`);
await Promise.all([ann.close(), bob.close()]);

const stranger = connect("a-guess");
await stranger.request("note/watch").catch(() => console.log("a wrong token cannot connect"));
