// The approval console: connects to the reference host and starts the page.

import { webSocket } from "wiredrift-protocol/app-server/client";
import { Session } from "./session.js";
import { View } from "./view.js";

/** The host's address without its token. The page's server writes it into the bundle. */
declare const HOST_ADDRESS: string;

const HINT = "Open the address that `npm run console` printed.";

function start(view: View): void {
  // The token comes in the fragment, which no server is sent, and leaves the address bar at once.
  const fragment = new URLSearchParams(location.hash.slice(1));
  const token = fragment.get("token") ?? localStorage.getItem("token");
  const keepInAddress = (thread?: string | null): void =>
    history.replaceState(null, "", thread ? `#${new URLSearchParams({ thread })}` : location.pathname);
  keepInAddress(fragment.get("thread"));
  if (!token) return view.showLink(`This page has no token. ${HINT}`);

  const transport = webSocket(`${HOST_ADDRESS}/?${new URLSearchParams({ token })}`);
  const session = new Session(transport, fragment.get("thread"), view);
  view.follow(session);
  session.client.onState((state, error) => {
    if (state === "open") {
      // A reload or a second tab then needs only the thread's address.
      localStorage.setItem("token", token);
      keepInAddress(session.transcript?.threadId);
      return view.showLink(undefined);
    }
    const next = state === "closed" ? HINT : `Trying again. If the console was restarted: ${HINT}`;
    view.showLink(`No link to the host: ${error?.message}. ${next}`);
  });
}

start(new View());
// Opening the printed address in this tab changes only the fragment, which loads nothing.
addEventListener("hashchange", () => location.reload());
