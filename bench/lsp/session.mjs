// node session.mjs FOLDER FILE LANGUAGE SERVER..: asks a language server what an editor would, with the client in FOLDER.
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";

/** How many words of the file the cursor visits. */
const STOPS = 20;

const [folder, file, languageId, program, ...args] = process.argv.slice(2);
const { createClient, ErrorCode } = await import(pathToFileURL(`${folder}/client.mjs`));
const { childProcess } = await import(pathToFileURL(`${folder}/node.mjs`));
const client = createClient(childProcess(program, args, { stderr: "ignore" }), { timeoutMs: 60_000 });
const [text, uri] = [readFileSync(file, "utf8"), pathToFileURL(file).href];
const textDocument = { uri };
const markdown = ["markdown", "plaintext"];

await client.request("initialize", {
  processId: null,
  rootUri: pathToFileURL(dirname(file)).href,
  capabilities: {
    textDocument: {
      publishDiagnostics: { relatedInformation: true },
      hover: { contentFormat: markdown },
      completion: { completionItem: { snippetSupport: true, documentationFormat: markdown } },
      documentSymbol: { hierarchicalDocumentSymbolSupport: true },
      codeAction: { codeActionLiteralSupport: { codeActionKind: { valueSet: ["quickfix", "refactor"] } } },
    },
  },
});
client.notify("initialized", {});
client.notify("textDocument/didOpen", { textDocument: { uri, languageId, version: 1, text } });
await client.waitFor("textDocument/publishDiagnostics");
for (const method of ["documentSymbol", "foldingRange", "semanticTokens/full"]) {
  // Not every release of a server has each.
  await client.request(`textDocument/${method}`, { textDocument }).catch((error) => {
    if (error.code !== ErrorCode.methodNotFound) throw error;
  });
}

const lines = text.split("\n");
const words = lines.flatMap((line, at) =>
  /^\s*(\/?\*|\/\/|#|import)/.test(line)
    ? []
    : [...line.matchAll(/\w{3,}/g)].map(({ index }) => ({ line: at, character: index + 1 })),
);
for (let stop = 0; stop < STOPS; stop++) {
  const position = words[Math.floor((stop * words.length) / STOPS)];
  for (const method of ["hover", "definition", "documentHighlight", "completion", "signatureHelp"]) {
    await client.request(`textDocument/${method}`, { textDocument, position });
  }
  const [range, context] = [{ start: position, end: position }, { diagnostics: [] }];
  await client.request("textDocument/references", { textDocument, position, context: { includeDeclaration: true } });
  await client.request("textDocument/codeAction", { textDocument, range, context });
}

const start = { line: lines.length - 1, character: 0 };
const contentChanges = [{ range: { start, end: start }, text: "not valid(here;\n" }];
client.notify("textDocument/didChange", { textDocument: { uri, version: 2 }, contentChanges });
await client.waitFor("textDocument/publishDiagnostics", { where: ({ diagnostics }) => diagnostics.length > 0 });
await client.request("shutdown");
client.notify("exit");
await client.close();
