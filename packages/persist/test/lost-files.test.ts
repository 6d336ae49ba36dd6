// Files that are removed or replaced under a store's owner.
import {
  copyFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  truncateSync,
  utimesSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { attach, copyStore, openStore } from "../src/index.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";

/** A store that has synced "before". */
async function attached() {
  const [dir, ledger, warnings] = [join(tempDir(), "data"), new Ledger(), []];
  const persistence = await attach(ledger, dir, { onError: ({ message }) => warnings.push(message) });
  onTestFinished(() => persistence.close().catch(() => {}));
  ledger.add("before");
  await persistence.flush();
  return { dir, db: join(dir, "onelane.db"), ledger, persistence, warnings };
}

/** What a start would find after a crash at this moment. */
function entriesAfterCrash(dir) {
  const copy = tempDir();
  cpSync(dir, copy, { recursive: true });
  return entriesIn(copy);
}

const HARMS = [
  ["the main file", (db) => rmSync(db), "stored anew"],
  ["the main file, by a move", (db) => renameSync(db, `${db}.old`), "stored anew"],
  ["the folder", (db) => rmSync(join(db, ".."), { recursive: true }), "stored anew"],
  ["the AOF", (db) => rmSync(`${db}-aof`), "another is being made"],
  ["all that the AOF holds", (db) => truncateSync(`${db}-aof`), "another is being made"],
];

test.each(HARMS)("after the loss of %s, a flush stores every write, and so does the AOF", async (_, harm, warning) => {
  const { dir, db, ledger, persistence, warnings } = await attached();
  harm(db);
  ledger.add("after");
  await persistence.flush();
  expect(await entriesAfterCrash(dir)).toEqual(["before", "after"]);
  ledger.add("later");
  expect(persistence.status().atRisk.commands).toBe(1);
  expect(await entriesAfterCrash(dir)).toEqual(["before", "after", "later"]);
  expect(warnings).toEqual([expect.stringContaining(warning)]);
});

test.each(HARMS)("after the loss of %s, closing at once leaves a whole store", async (_, harm) => {
  const { dir, db, persistence } = await attached();
  harm(db);
  await persistence.close();
  expect(await entriesIn(dir)).toEqual(["before"]);
});

test("an idle store makes up for its files by itself", async () => {
  const [all, sides] = [await attached(), await attached()];
  for (const name of readdirSync(all.dir)) rmSync(join(all.dir, name));
  for (const suffix of ["-wal", "-aof", "-lock", "-owner"]) rmSync(sides.db + suffix);
  for (const { dir, db } of [all, sides]) {
    await expect.poll(() => ["-lock", "-owner"].every((suffix) => existsSync(db + suffix))).toBe(true);
    await expect.poll(() => entriesAfterCrash(dir).catch(String)).toEqual(["before"]);
    await expect(openStore(dir)).rejects.toThrow("is in use");
  }
});

test.each([
  ["by a rename", renameSync],
  ["by a copy", copyFileSync],
])("a file that takes the store's place %s is left alone, and writes are refused until it has gone", async (_, put) => {
  const { dir, db, ledger, persistence } = await attached();
  const [backup, draft] = [join(tempDir(), "backup.db"), join(dir, "draft")];
  await copyStore(dir, backup);
  copyFileSync(backup, draft);
  put(draft, db);
  await expect(persistence.flush()).rejects.toThrow("another file has taken the place");
  expect(() => ledger.add("refused")).toThrow(/^MISCONF .*Move it away/);
  expect(readFileSync(db).equals(readFileSync(backup))).toBe(true);
  rmSync(db);
  await persistence.flush();
  ledger.add("after");
  await persistence.close();
  expect(await entriesIn(dir)).toEqual(["before", "after"]);
});

test("a store that is only touched goes on", async () => {
  const { dir, db, ledger, persistence, warnings } = await attached();
  utimesSync(db, 1, 1);
  ledger.add("after");
  await persistence.close();
  expect([await entriesIn(dir), warnings]).toEqual([["before", "after"], []]);
});

test("a crash while the data is being stored anew does not pass for an empty store, and a moved file has its commits", async () => {
  const dir = tempDir();
  const [db, moved, ledger] = [join(dir, "onelane.db"), join(tempDir(), "moved.db"), new Ledger()];
  const store = await openStore(dir);
  const persistence = await attach(ledger, store, { onError() {} });
  ledger.add("before");
  await persistence.flush();
  const { written } = persistence.status();
  let found: Promise<string>;
  vi.spyOn(store, "writeDraft").mockImplementationOnce((record) => {
    found = entriesAfterCrash(dir).catch(String);
    return store.writeDraft(record);
  });
  renameSync(db, moved);
  await persistence.close();
  expect(await found).toContain("never finished");
  const saved = tempDir();
  await copyStore(moved, saved, { position: written });
  expect(await entriesIn(saved)).toEqual(["before"]);
});

test("a removed WAL's commits are kept while a reader holds them up", async () => {
  const { dir, db, ledger, persistence } = await attached();
  const reader = await openStore(dir, { readOnly: true });
  ledger.add("held");
  await persistence.flush();
  rmSync(`${db}-wal`);
  ledger.add("after");
  await expect(persistence.flush()).rejects.toThrow("a reader is holding up");
  await reader.close();
  await persistence.close();
  expect(await entriesIn(dir)).toEqual(["before", "held", "after"]);
});
