import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { storeContract } from "../src/contract.js";
import { memoryStore, openStore } from "../src/index.js";
import { tempDir } from "./support/ledger.js";

function moduleWith(source) {
  const path = join(tempDir(), "store.mjs");
  writeFileSync(path, source);
  return path;
}

const PACKAGE = new URL("../dist/persist.js", import.meta.url);
const STORES = {
  memory: memoryStore,
  SQLite: tempDir,
  "a user's module": () => moduleWith(`import { memoryStore } from "${PACKAGE}"; export default memoryStore();`),
};

describe.each(Object.entries(STORES))("%s", (_, create) => {
  for (const { name, run } of storeContract(create)) test(name, run, 30_000);
});

test("the contract fails a store that drops appends", async () => {
  const forgetful = () => {
    const open = memoryStore();
    return (options) => ({ ...open(options), append() {} });
  };
  await expect(Promise.all(storeContract(forgetful).map(({ run }) => run()))).rejects.toThrow();
});

test.each([
  ["export const store = 1", "must export, by default, a function"],
  ["export default () => ({ append() {} })", "returned a store without describe, readLog"],
  ["not javascript", "did not load"],
])("the module %j is refused with the reason", async (source, reason) => {
  await expect(openStore(moduleWith(source))).rejects.toThrow(reason);
});

test("an unknown URL is refused, and not made into a folder", async () => {
  await expect(openStore("mysql://me:secret@db/x")).rejects.toThrow("There is no store for mysql:// URLs");
});
