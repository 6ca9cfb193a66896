// The approval console: connects to the reference host and starts the page.

import { createClient, webSocket } from "wiredrift-protocol/app-server/client";
import { openThread, Session } from "./session.js";
import { View } from "./view.js";

/** The host's address without its token. The page's server writes it into the bundle. */
declare const HOST_ADDRESS: string;

const HINT = "Open the address that `npm run console` printed.";

async function start(view: View): Promise<void> {
  // The token comes in the fragment, which no server is sent, and leaves the address bar at once.
  const fragment = new URLSearchParams(location.hash.slice(1));
  const token = fragment.get("token") ?? sessionStorage.getItem("token");
  history.replaceState(null, "", location.pathname);
  if (!token) return view.disconnected(`This page has no token. ${HINT}`);
  sessionStorage.setItem("token", token);

  const address = `${HOST_ADDRESS}/?${new URLSearchParams({ token })}`;
  const client = createClient(webSocket(address), { onError: (error) => view.problem(error) });
  void client.closed.then(({ message }) =>
    view.disconnected(`No connection to the host: ${message}. ${HINT}`),
  );

  const thread = await openThread(client, fragment.get("thread"));
  history.replaceState(null, "", `#${new URLSearchParams({ thread: thread.id })}`);
  view.connected(new Session(client, thread, (run) => view.changed(run)));
}

const view = new View();
start(view).catch((error) => view.problem(error));
// Opening the printed address in this tab changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.reload());
