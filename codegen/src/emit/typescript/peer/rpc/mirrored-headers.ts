import { VERSION_HEADER } from "./http-events.js";
import { isRecord, valueAt } from "./protocol.js";

/** By method, the member of the params that the header `Mcp-Name` mirrors. */
export type Names = readonly (readonly [method: string, member: string])[];

/** By the name of a header, the path of the tool's argument that it mirrors. */
export type Mirrors = Map<string, readonly string[]>;

export const ANNOTATION = "x-mcp-header";
const TOKEN = /^[!#$%&'*+.^_`|~\w-]+$/;
const MIRRORED_TYPES = ["string", "integer", "boolean", "null"];
/** The keywords whose values are not schemas, and those whose values are schemas by name. */
const DATA_KEYWORDS = ["const", "default", "enum", "examples"];
const MAP_KEYWORDS = ["$defs", "definitions", "dependentSchemas", "patternProperties", "properties"];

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

/** The arguments of a listed tool that go into headers, or nothing if one of its annotations is invalid. */
export function mirrorsOf(tool: unknown): Mirrors | undefined {
  const mirrors: Mirrors = new Map();
  return findMirrors(valueAt(tool, ["inputSchema"]), [], mirrors) ? mirrors : undefined;
}

/** Gathers a schema's annotations, and says whether all are valid. It has a `path` if only `properties` lead to it. */
function findMirrors(schema: unknown, path: readonly string[] | undefined, found: Mirrors): boolean {
  if (Array.isArray(schema)) return schema.every((item) => findMirrors(item, undefined, found));
  if (!isRecord(schema)) return true;
  return Object.entries(schema).every(([keyword, value]) => {
    if (keyword === ANNOTATION) {
      const header = `mcp-param-${String(value).toLowerCase()}`;
      const isSimple = [schema["type"]].flat().every((type) => MIRRORED_TYPES.includes(type as string));
      if (typeof value !== "string" || !TOKEN.test(value) || !isSimple || !path?.length || found.has(header))
        return false;
      found.set(header, path);
      return true;
    }
    if (DATA_KEYWORDS.includes(keyword)) return true;
    if (!MAP_KEYWORDS.includes(keyword) || !isRecord(value)) return findMirrors(value, undefined, found);
    const outer = keyword === "properties" ? path : undefined;
    return Object.entries(value).every(([name, inner]) =>
      findMirrors(inner, outer && [...outer, name], found),
    );
  });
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
