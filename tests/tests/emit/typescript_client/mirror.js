// A client on this process's standard streams that hands every payload back to the Rust test.

import { createClient } from "./client.js";
import { lines } from "./node.js";

const client = createClient(lines(process.stdin, process.stdout), {
  onError(error) {
    console.error(error);
    process.exit(1);
  },
});

// `mirror` takes what came last, and says what to do next.
const mirror = (payload) => client.requestUntyped("mirror", { payload });

const steps = {
  ClientRequest: ({ method, params }) => client.request(method, params),
  ClientNotification: ({ method, params }) => client.notify(method, params),
  ServerNotification: ({ method }) => client.waitFor(method),
  ServerRequest: ({ method, result }) =>
    new Promise((heard) =>
      client.handle(method, (params) => {
        // The reply is to be written before the next `mirror`.
        setImmediate(heard, params);
        return result;
      }),
    ),
};

let step = await mirror();
while (step) step = await mirror(await steps[step.channel](step));
await client.close();
