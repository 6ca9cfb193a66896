import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { test } from "node:test";
import { buildProgram, corpus, generate, REPOSITORY, run } from "../support/project.js";

const read = (path) => readFileSync(join(REPOSITORY, path), "utf8");
const source = corpus("lsp/3.18.2.json");
const [, program] = /```ts file=hover\.ts\n(.*?)```/s.exec(read("docs/foreign.md"));
const { folder: cwd } = generate(source, { "hover.ts": program }, { types: ["node"] });
const env = { ...process.env, PATH: join(REPOSITORY, "tests/peers/node_modules/.bin") + delimiter + process.env.PATH };

for (const { server, file, language, text, error, hover } of JSON.parse(read("tests/cases/language-servers.json"))) {
  test(`the manual's client gets diagnostics and a hover from ${server[0]}, in valid traffic`, () => {
    const wiredrift = buildProgram("wiredrift");
    writeFileSync(join(cwd, file), text);
    const recorded = [wiredrift, "record", "--force", "log", "--", ...server];
    const printed = run(process.execPath, ["hover.js", file, language, ...recorded], { cwd, env });
    assert.ok(printed.includes(error) && printed.includes(hover), printed);

    const report = run(wiredrift, ["validate", source, "log"], { cwd });
    assert.match(report, /^LSP: [7-9] of 97 methods seen/m);
    assert.doesNotMatch(report, /from the client/);
  });
}
