/** Subscribes at the address in the argument, and adds points by position and by name. */

import { createClient, RpcError, webSocket } from "./scores/client.js";

const client = createClient(webSocket(`ws://${process.argv[2]}`));
let seen = () => {};
const next = () => new Promise<void>((resolve) => (seen = resolve));

const subscription = await client.subscribe("scores_subscribe", undefined, ({ player, total }) => {
  console.log(`${player} has ${total}`);
  seen();
});
try {
  await Promise.all([next(), client.request("scores_add", ["ann", 2])]);
  await Promise.all([next(), client.request("scores_add", { player: "ann", points: 3 })]);
} catch (error) {
  if (!(error instanceof RpcError)) throw error;
  console.log(`error ${error.code}: ${error.message}`);
  process.exitCode = 1;
}
await subscription.unsubscribe();
await client.close();
