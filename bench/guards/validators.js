// Each tool's checks, set up to be as fast as they can. `folder` holds our generated TypeScript.

import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { validator } from "@exodus/schemasafe";
import Ajv from "ajv";
import { buildSync } from "esbuild";
import ts from "typescript";

/** Minifies a module and all that it imports into `NAME.bundle.js`, and loads that. */
async function bundled(name, source) {
  const outfile = `${name}.bundle.js`;
  buildSync({ stdin: { contents: source, resolveDir: "." }, bundle: true, minify: true, format: "esm", outfile });
  return { guards: await import(`./${outfile}`), code: readFileSync(outfile) };
}

export function ours(folder, types) {
  const guards = types.map((type) => `is${type}`).join();
  return bundled(`ours-${folder}`, `export { ${guards} } from "./${folder}/index.js";`);
}

/** From the generated types, so it checks no integer widths or bounds. */
export function typia(folder, types) {
  const guard = (type) => `
    import type { ${type} } from "./${folder}/${type}.js";
    export const is${type} = typia.createIs<${type}>();`;
  writeFileSync("typia.ts", `import typia from "typia";${types.map(guard).join("")}`);
  const options = { strict: true, target: ts.ScriptTarget.ES2022, module: ts.ModuleKind.NodeNext, types: [] };
  const program = ts.createProgram(["typia.ts"], options);
  const { transform } = createRequire(import.meta.url)("typia/lib/transform");
  const addDiagnostic = ({ messageText }) => {
    throw new Error(messageText);
  };
  let source;
  const before = [transform(program, {}, { addDiagnostic })];
  program.emit(program.getSourceFile("typia.ts"), (_, text) => (source = text), undefined, false, { before });
  return bundled(`typia-${folder}`, source);
}

/** The flat bundle with a `discriminator` on each union that has a tag, and without its formats. */
export function discriminated(path) {
  const tagOf = (variant, name) => variant.required?.includes(name) && variant.properties?.[name]?.enum?.length === 1;
  const { definitions } = JSON.parse(readFileSync(path, "utf8"), (key, schema) => {
    if ((key === "format" || key === "$schema") && typeof schema === "string") return undefined;
    const variants = schema?.oneOf ?? [];
    const tag = variants[0]?.required?.find((name) => variants.every((variant) => tagOf(variant, name)));
    if (!tag) return schema;
    for (const { properties } of variants) properties[tag] = { const: properties[tag].enum[0] };
    const required = [...new Set([tag, ...(schema.required ?? [])])];
    return { ...schema, type: "object", required, discriminator: { propertyName: tag } };
  });
  return { definitions, $ref: "#/definitions/ServerNotification" };
}

export function ajv(schema) {
  return new Ajv({ discriminator: true, strict: false, messages: false }).compile(schema);
}

export function schemasafe(schema) {
  const $schemaDefault = "http://json-schema.org/draft-07/schema#";
  return validator(schema, { mode: "lax", isJSON: true, $schemaDefault });
}
