import { readJson, reread, writeJson } from "../runtime/bigint.js";
import { ProtocolError } from "./errors.js";
import { ACCEPT, StreamableLink, VERSION_HEADER } from "./http-events.js";
import type { Exchange, HeaderValues, HttpOptions, Message } from "./http.js";
import { ANNOTATION, headerValue, mirroredValues, mirrorsOf, type Mirrors, type Names } from "./mirrored-headers.js";
import { isRecord, valueAt } from "./protocol.js";
import type { Receiver, Transport } from "./transport.js";

/** Makes the transport of MCP's Streamable HTTP with no sessions, in which headers mirror the body. */
export function statelessHttp(names: Names): (url: string | URL, options?: HttpOptions) => Transport {
  return (url, options = {}) =>
    (receiver) =>
      new StatelessLink(url, options, receiver, names).asLink();
}

class StatelessLink extends StreamableLink {
  readonly #names: Names;
  /** For each tool that `tools/list` has shown. */
  readonly #tools = new Map<unknown, Mirrors>();
  /** The version of the last request, for the messages that name none. */
  #version: unknown;

  constructor(url: string | URL, options: HttpOptions, receiver: Receiver, names: Names) {
    super(url, options, receiver);
    this.#names = names;
  }

  /** Closing a request's stream cancels it. */
  override abandon(id: number): boolean {
    super.abandon(id);
    return true;
  }

  protected override async carry(exchange: Exchange): Promise<void> {
    const headers = { accept: ACCEPT, ...this.#mirror(readJson(exchange.text) as Message) };
    await this.readResponse(exchange, await this.post(exchange, headers));
  }

  protected override deliver(text: string, frame: unknown): void {
    const isList = isRecord(frame) && this.requestOf(frame)?.["method"] === "tools/list";
    const reply = isList ? (reread(text, frame) as Message) : undefined;
    const result = reply?.["result"];
    if (!isRecord(result) || !Array.isArray(result["tools"])) return super.deliver(text, frame);
    const usable = result["tools"].filter((tool) => this.#learn(tool));
    if (usable.length === result["tools"].length) return super.deliver(text, frame);
    result["tools"] = usable;
    const filtered = writeJson(reply);
    super.deliver(filtered, JSON.parse(filtered));
  }

  #mirror(message: Message): HeaderValues {
    const { method, params } = message;
    const values = mirroredValues(message, this.#names);
    this.#version = values.get(VERSION_HEADER) ?? this.#version;
    values.set(VERSION_HEADER, this.#version);
    const mirrors = method === "tools/call" ? this.#tools.get(valueAt(params, ["name"])) : undefined;
    for (const [header, path] of mirrors ?? []) values.set(header, valueAt(params, ["arguments", ...path]));
    const simple = [...values].filter(([, value]) => value !== undefined && typeof value !== "object");
    return Object.fromEntries(simple.map(([header, value]) => [header, headerValue(String(value))]));
  }

  /** Notes which arguments of a tool go into headers, and says whether it may be used. */
  #learn(tool: unknown): boolean {
    const name = valueAt(tool, ["name"]);
    const mirrors = mirrorsOf(tool);
    if (mirrors) this.#tools.set(name, mirrors);
    else {
      this.#tools.delete(name);
      const message = `the tool ${JSON.stringify(name)} is left out, since it has an invalid \`${ANNOTATION}\``;
      this.receiver.failed?.(new ProtocolError(message));
    }
    return mirrors !== undefined;
  }
}
