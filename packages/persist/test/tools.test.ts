import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { attach, checkStore, copyStore, memoryStore, readCommands } from "../src/index.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";

vi.setConfig({ testTimeout: 30_000 });

/** In use, with a snapshot of "a" from time 1000, then "b" at 2000, and a transaction of "c" and "d" at 3000. */
async function storeInUse() {
  vi.useFakeTimers({ toFake: ["Date"], now: 1000 });
  const dir = tempDir();
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir, { history: { seconds: 0 } });
  onTestFinished(() => persistence.close());
  ledger.add("a");
  await persistence.compact();
  vi.setSystemTime(2000);
  ledger.add("b");
  vi.setSystemTime(3000);
  ledger.add("c", "d");
  vi.useRealTimers();
  return dir;
}

test("a check counts what a store holds, and creates none", async () => {
  expect(await checkStore(await storeInUse())).toMatchObject({ snapshot: { position: 52 }, end: 214, commands: 7 });
  const empty = tempDir();
  await expect(checkStore(empty)).rejects.toThrow("There is no store at");
  expect(readdirSync(empty)).toEqual([]);
});

test("the log reads as commands with positions and times", async () => {
  const lines = [];
  for await (const { position, timeMs, args } of readCommands(await storeInUse()))
    lines.push([position, timeMs, ...args]);
  expect(lines).toEqual([
    [52, 2000, "SELECT", "0"],
    [75, 2000, "RPUSH", "l", "b"],
    [104, 3000, "SELECT", "0"],
    [127, 3000, "MULTI"],
    [142, 3000, "RPUSH", "l", "c"],
    [171, 3000, "RPUSH", "l", "d"],
    [200, 3000, "EXEC"],
  ]);
});

test("a backup of a store in use is one file, and never overwrites another", async () => {
  const [source, dir] = [await storeInUse(), tempDir()];
  const backup = join(dir, "backup.db");
  await copyStore(source, backup);
  expect(await entriesIn(backup)).toEqual([..."abcd"]);
  expect(readdirSync(dir)).toEqual(["backup.db"]);
  await expect(copyStore(source, backup)).rejects.toThrow("exists already");
});

test.each([
  [{ timeMs: 1999 }, "a"],
  [{ timeMs: 2000 }, "ab"],
  [{ timeMs: 9000 }, "abcd"],
  [{ position: 75 }, "a"],
  [{ position: 200 }, "ab"],
  [{ position: 214 }, "abcd"],
])("restoring to %j keeps whole units: %s", async (point, entries) => {
  const target = memoryStore();
  await copyStore(await storeInUse(), target, point);
  expect(await entriesIn(target)).toEqual([...entries]);
});

test.each([
  [{ timeMs: 999 }, "goes back only to position 52, 1970-01-01T00:00:01.000Z"],
  [{ position: 51 }, "goes back only to position 52"],
  [{ position: 215 }, "ends at position 214"],
])("restoring to %j, which the log does not reach, is refused", async (point, message) => {
  await expect(copyStore(await storeInUse(), memoryStore(), point)).rejects.toThrow(message);
});

test("restoring to a time before a store's first write is refused, with the range that it has", async () => {
  const [source, ledger] = [memoryStore(), new Ledger()];
  const persistence = await attach(ledger, source);
  await expect(copyStore(source, memoryStore(), { timeMs: 1 })).rejects.toThrow("Nothing has been written");
  vi.useFakeTimers({ toFake: ["Date"], now: 2000 });
  ledger.add("a");
  vi.setSystemTime(3000);
  ledger.add("b");
  vi.useRealTimers();
  await persistence.close();
  await expect(copyStore(source, memoryStore(), { timeMs: 1999 })).rejects.toThrow(
    "only to position 0, 1970-01-01T00:00:02.000Z, and ends at position 104, 1970-01-01T00:00:03.000Z",
  );
  expect(await copyStore(source, memoryStore(), { timeMs: 2000 })).toMatchObject({ end: 52 });
});

test("a copy that was cut short does not pass for a sound store", async () => {
  const [source, target] = [tempDir(), memoryStore()];
  const ledger = new Ledger();
  const persistence = await attach(ledger, source);
  ledger.add("a");
  await persistence.close();
  const failing = (options) => ({ ...target(options), append: () => Promise.reject(new Error("cut off")) });
  await expect(copyStore(source, failing)).rejects.toThrow("cut off");
  await expect(checkStore(target)).rejects.toThrow("a copy that was never finished");
  await expect(attach(new Ledger(), target)).rejects.toThrow("a copy that was never finished");
});
