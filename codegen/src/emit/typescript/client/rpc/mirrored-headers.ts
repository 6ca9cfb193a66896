import { VERSION_HEADER } from "./http-events.js";
import { valueAt } from "./protocol.js";

/** By method, the member of the params that the header `Mcp-Name` mirrors. */
export type Names = readonly (readonly [method: string, member: string])[];

/** The standard headers of MCP with no sessions, each with the value in `message` that it mirrors, if any. */
export function mirroredValues(message: unknown, names: Names): Map<string, unknown> {
  const method = valueAt(message, ["method"]);
  const member = names.find(([name]) => name === method)?.[1];
  return new Map([
    [VERSION_HEADER, valueAt(message, ["params", "_meta", "io.modelcontextprotocol/protocolVersion"])],
    ["mcp-method", method],
    ["mcp-name", member === undefined ? undefined : valueAt(message, ["params", member])],
  ]);
}

/** Puts text in Base64 unless a header can carry it as it is. */
export function headerValue(text: string): string {
  const isPlain = /^[ -~]*$/.test(text) && text === text.trim() && !/^=\?base64\?.*\?=$/.test(text);
  return isPlain ? text : inBase64(text);
}

/** Text as a header's value in Base64. */
export function inBase64(text: string): string {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte));
  return `=?base64?${btoa(bytes.join(""))}?=`;
}
