// What the tools of a frontend make of the generated files. They are installed in tests/tools.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildProgram, corpus, REPOSITORY, run, scratch, tsc } from "../support/project.js";

const MODULES = join(REPOSITORY, "tests/tools/node_modules");
const BANK = join(REPOSITORY, "tests/cases/bank.json");
const BUNDLED = join(REPOSITORY, "schema/app-server/contract.json");
const wiredrift = buildProgram("wiredrift");

/** A new project that has the tools, and in which `files` and the outputs of `protocols` are written. */
function project(protocols, files = {}) {
  const table = ([name, keys]) =>
    `[protocols.${name}]\n${Object.entries(keys).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join("")}`;
  const config = Object.entries(protocols).map(table).join("");
  const cwd = scratch({ "package.json": { type: "module" }, "wiredrift.toml": config, ...files });
  symlinkSync(MODULES, join(cwd, "node_modules"));
  run(wiredrift, ["generate"], { cwd });
  return { cwd, tool: (name, ...args) => run(join(MODULES, ".bin", name), args, { cwd }) };
}

function textsIn(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile());
  return files.map((file) => readFileSync(join(file.parentPath, file.name), "utf8"));
}

test("the output passes the recommended rules of typescript-eslint and ESLint", () => {
  const sources = {
    acp: corpus("acp-unstable/sdk-2.14.0-v1.json"),
    bank: BANK,
    codex: corpus("codex/0.177.4.json"),
    lsp: join(REPOSITORY, "tests/cases/lsp.json"),
    mcp: corpus("mcp/2026-07-28/schema.json"),
    mcpWithSessions: corpus("mcp/2025-11-25/schema.json"),
  };
  const protocols = Object.entries(sources).map(([name, source]) => [name, { source, typescript: name }]);
  const odd = {
    title: "Odd",
    type: "object",
    properties: {
      risky: { type: "string", pattern: "^(\\w+\\s?)*$" },
      empty: { const: {} },
      long: { enum: [1e21, 2 ** 63, 0.1] },
      lost: { anyOf: [{ type: "integer" }, true] },
      never: false,
    },
  };
  const { cwd, tool } = project(
    {
      ...Object.fromEntries(protocols),
      wide: { source: BUNDLED, typescript: "wide", bigint: true },
      odd: { source: "odd.json", typescript: "odd", bigint: true },
    },
    {
      "odd.json": odd,
      "eslint.config.js": `import js from "@eslint/js";
        import ts from "typescript-eslint";
        export default [js.configs.recommended, ...ts.configs.recommended];`,
    },
  );
  cpSync(join(REPOSITORY, "typescript/src"), join(cwd, "bundled"), { recursive: true });
  tool("eslint", "--max-warnings=0", "**/*.ts");
});

const ALL_OUTPUTS = {
  app: { source: BUNDLED, typescript: "out/app", schema: "out/schema", markdown: "out/app.md", bigint: true },
  bank: { source: BANK, typescript: "out/bank", openrpc: "out/bank.json", markdown: "out/bank.md" },
  mcp: { source: corpus("mcp/2026-07-28/schema.json"), typescript: "out/mcp", markdown: "out/mcp.md" },
};

const unusual = { semi: false, singleQuote: true, useTabs: true, proseWrap: "always", endOfLine: "crlf" };
const withoutSemicolons = { javascript: { formatter: { semicolons: "asNeeded", quoteStyle: "single" } } };
for (const [name, files, command] of [
  ["Prettier", {}, ["prettier", "--write", "."]],
  ["Prettier with other options", { ".prettierrc": unusual }, ["prettier", "--write", "."]],
  ["Biome", { "biome.json": withoutSemicolons }, ["biome", "check", "--write", "--unsafe", "."]],
]) {
  test(`${name} does not make check fail, and an edit still does`, () => {
    const { cwd, tool } = project(ALL_OUTPUTS, files);
    const check = () => spawnSync(wiredrift, ["check"], { cwd, encoding: "utf8" });
    const before = textsIn(join(cwd, "out"));
    tool(...command);
    const formatted = textsIn(join(cwd, "out"));
    assert.notDeepEqual(formatted, before, "it formats the JSON");
    assert.equal(check().status, 0, check().stdout);
    run(wiredrift, ["generate"], { cwd });
    assert.deepEqual(textsIn(join(cwd, "out")), formatted, "generate does not undo its work");

    for (const [file, from, to] of [
      ["out/app/ClientInfo.ts", "string", "number"],
      ["out/schema/InitializeParams.json", '"string"', '"number"'],
      ["out/app.md", "Requests", "Calls"],
    ]) {
      writeFileSync(join(cwd, file), readFileSync(join(cwd, file), "utf8").replace(from, to));
      assert.match(check().stdout, new RegExp(file));
    }
    assert.match(check().stdout, /out of date: 3 files/);
  });
}

test("parsers are Standard Schemas, to the spec's types and to tRPC", () => {
  const main = `
    import type { StandardSchemaV1 } from "@standard-schema/spec";
    import { initTRPC } from "@trpc/server";
    import * as app from "./app/index.js";

    type Same<A, B> = [A, B] extends [B, A] ? true : false;
    const schemas: StandardSchemaV1[] = [app.parseClientInfo, app.parseServerNotification];
    true satisfies Same<StandardSchemaV1.InferOutput<typeof app.parseClientInfo>, app.ClientInfo>;
    true satisfies Same<StandardSchemaV1.InferInput<typeof app.v2.parseTurn>, app.v2.TurnInput>;
    true satisfies Same<StandardSchemaV1.InferOutput<typeof app.v2.parseTurn>, app.v2.Turn>;

    const t = initTRPC.create();
    const router = t.router({ error: t.procedure.input(app.v2.parseTurn).query(({ input }) => input.error) });
    const caller = t.createCallerFactory(router)({});
    const turn = { id: "1", items: [], status: "completed" } satisfies app.v2.TurnInput;
    const wrong = { ...turn, items: [{ type: "agentMessage", id: 1 }] } as never;
    const newer = { ...turn, status: "paused" };
    const { validate } = app.v2.parseTurn["~standard"];
    console.log(JSON.stringify([
      schemas.map((schema) => schema["~standard"].version),
      await caller.error(turn),
      await caller.error(wrong).catch((error) => error.cause.issues),
      [validate(newer).issues?.length, validate(newer, { libraryOptions: { lenient: true } }).issues],
    ]));`;
  const { cwd } = project({ app: { source: BUNDLED, typescript: "app" } }, { "main.ts": main });
  tsc(cwd, { skipLibCheck: true, exactOptionalPropertyTypes: true });
  const issue = { message: "expected a string, found 1", path: ["items", 0, "id"] };
  assert.deepEqual(JSON.parse(run("node", ["main.js"], { cwd })), [[1, 1], null, [issue], [1, null]]);
});

/** A program that loads every generated file at the root, and calls a parser. */
function main(cwd, extension) {
  const stems = readdirSync(join(cwd, "app")).filter((name) => /^[a-z].*\.ts$/.test(name));
  const imports = stems.map((name, at) => `export * as file${at} from "./app/${name.replace(".ts", extension)}";\n`);
  const use = `import { parseClientInfo } from "./app/index${extension}";
    console.log(parseClientInfo({ name: "loaded", version: "1" }).name);`;
  writeFileSync(join(cwd, "main.ts"), imports.join("") + use);
}

test("with .ts, Node runs the files as they are", () => {
    const keys = { bigint: true, "import-extension": "ts" };
    const { cwd, tool } = project({ app: { source: BUNDLED, typescript: "app", ...keys }, other: { source: BANK, typescript: "other", ...keys } });
    main(cwd, ".ts");
    assert.equal(tool("node", "main.ts"), "loaded\n");
    const all = `for (const file of fs.globSync("{app,other}/**/*.ts")) await import("./" + file);`;
    tool("node", "--input-type=module", "--eval", all);
    tsc(cwd, { noEmit: true, allowImportingTsExtensions: true, erasableSyntaxOnly: true });
});

test("with no extension, webpack needs no alias", () => {
  const { cwd, tool } = project(
    { app: { source: BUNDLED, typescript: "app", "import-extension": "none" } },
    {
      "package.json": {},
      "tsconfig.json": { compilerOptions: { strict: true, target: "es2022", moduleResolution: "bundler", types: [] } },
      "build.cjs": `require("webpack")({
        mode: "development",
        target: "node",
        entry: "./main.ts",
        resolve: { extensions: [".ts", ".js"] },
        module: { rules: [{ test: /\\.ts$/, loader: "ts-loader" }] },
      }, (error, stats) => {
        if (error || stats.hasErrors()) throw error ?? new Error(stats.toString());
      });`,
    },
  );
  main(cwd, "");
  tool("node", "build.cjs");
  assert.equal(run("node", ["dist/main.js"], { cwd }), "loaded\n");
});
