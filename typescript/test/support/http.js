import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A server on a free loopback port. `answer` gets each entry of `seen` and its response. */
export async function listen(t, answer) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const { method: verb, url: path, headers } = request;
    const entry = {
      verb,
      path,
      headers,
      frame: body ? JSON.parse(body) : {},
      closed: once(response, "close"),
    };
    seen.push(entry);
    answer(entry, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  t.after(stop);
  return { url: `http://127.0.0.1:${server.address().port}/`, seen, stop };
}

export const json = (response, body, status = 200, headers = {}) =>
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));

export const stream = (response, headers = {}) =>
  response.writeHead(200, { "content-type": "text/event-stream; charset=utf-8", ...headers });

export const event = (frame) => `data: ${JSON.stringify(frame)}\n\n`;

/** A promise, with the function that resolves it. */
export function signal() {
  let resolve;
  return Object.assign(new Promise((settle) => (resolve = settle)), { resolve });
}
