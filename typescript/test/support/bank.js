import { join } from "node:path";
import { generate, REPOSITORY } from "./project.js";

export const BANK = join(REPOSITORY, "tests/cases/bank.json");

/** The module `client.js` of a protocol with errors and subscriptions, once `files` have compiled beside it. */
export function bankClient(files = {}) {
  const strictest = { exactOptionalPropertyTypes: true, noUnusedLocals: true, noImplicitOverride: true };
  return generate(BANK, files, { ...strictest, declaration: true, isolatedDeclarations: true }).load("client.js");
}
