import { singleUse, type Transport } from "./transport.js";

/** The part of the standard `WebSocket` that a transport needs. The `ws` package has it too. */
export interface WebSocketLike {
  readonly readyState: number;
  readonly bufferedAmount?: number;
  binaryType: string;
  send(text: string): void;
  close(code?: number): void;
  addEventListener(type: "open" | "message" | "error" | "close", listener: (event: object) => void): void;
  /** Only the `ws` package can stop reading. */
  pause?(): void;
  resume?(): void;
}

/** How to open a WebSocket. */
export interface WebSocketOptions {
  /** The class to use in place of the global one, which Node has from version 22. */
  WebSocket?: (new (url: string) => WebSocketLike) | undefined;
}

type Target = string | URL | WebSocketLike;

const CONNECTING = 0;
const OPEN = 1;
const NORMAL_CLOSURE = 1000;

/**
 * Carries one frame in each WebSocket message. It takes an address, a socket that is open or opening, or a function
 * that gives one of those for each new connection.
 */
export function webSocket(target: Target | (() => Target), options: WebSocketOptions = {}): Transport {
  const transport: Transport = (receiver) => {
    const given = typeof target === "function" ? target() : target;
    const socket = isAddress(given) ? open(String(given), options) : given;
    const decoder = new TextDecoder();
    let queued: string[] | undefined = socket.readyState === CONNECTING ? [] : undefined;

    socket.binaryType = "arraybuffer";
    const opened = new Promise<void>((resolve) => {
      if (socket.readyState === OPEN) resolve();
      socket.addEventListener("open", () => {
        for (const text of queued ?? []) socket.send(text);
        queued = undefined;
        resolve();
      });
    });
    socket.addEventListener("message", (event) => {
      const { data } = event as { data: string | ArrayBuffer };
      receiver.frame(typeof data === "string" ? data : decoder.decode(data));
    });
    // No error message names the address, since that may contain a token.
    socket.addEventListener("error", (event) => {
      const { message, error } = event as { message?: string; error?: unknown };
      const what = queued ? "the WebSocket could not connect" : "the WebSocket failed";
      receiver.closed(message ? `${what}: ${message}` : what, error);
    });
    socket.addEventListener("close", (event) => {
      const { code, reason } = event as { code: number; reason: string };
      receiver.closed(`the WebSocket closed with code ${code}${reason ? `: ${reason}` : ""}`);
    });
    if (socket.readyState > OPEN) queueMicrotask(() => receiver.closed("the WebSocket was already closed"));

    return {
      opened,
      send(text) {
        if (queued) queued.push(text);
        else if (socket.readyState === OPEN) socket.send(text);
      },
      unsent: () => socket.bufferedAmount ?? 0,
      pause: (isPaused) => (isPaused ? socket.pause?.() : socket.resume?.()),
      close: () => socket.close(NORMAL_CLOSURE),
    };
  };
  return typeof target === "function" || isAddress(target) ? transport : singleUse("a WebSocket", transport);
}

function isAddress(target: Target): target is string | URL {
  return typeof target === "string" || target instanceof URL;
}

function open(url: string, options: WebSocketOptions): WebSocketLike {
  const Socket = options.WebSocket ?? (globalThis as WebSocketOptions).WebSocket;
  if (Socket) return new Socket(url);
  throw new TypeError(
    "this runtime has no global WebSocket: use Node 22, start Node 20 with --experimental-websocket, " +
      "or pass a class, as in `webSocket(url, { WebSocket })` with that of the `ws` package",
  );
}
