// What the files of a crashed store give, whole and damaged.
import { execFileSync } from "node:child_process";
import {
  copyFileSync,
  cpSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { attach, checkStore, copyStore, openStore, readCommands } from "../src/index.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";

const ALL = ["first", "second", "third", "fourth"];

async function attached(options) {
  const [dir, ledger] = [tempDir(), new Ledger()];
  const persistence = await attach(ledger, dir, options);
  onTestFinished(() => persistence.close());
  return { dir, ledger, persistence };
}

/** The files as a crash leaves them. By default "first" and "second" are in the WAL, and all four in the AOF. */
async function crashedStore(writeFirstTwo = (ledger) => ALL.slice(0, 2).map((entry) => ledger.add(entry))) {
  const { dir: live, ledger, persistence } = await attached({ appendfsync: "no" });
  await writeFirstTwo(ledger, persistence, live);
  await persistence.flush();
  for (const entry of ALL.slice(2)) ledger.add(entry);
  const dir = tempDir();
  cpSync(live, dir, { recursive: true });
  const [db, wal, aof] = ["", "-wal", "-aof"].map((suffix) => join(dir, `onelane.db${suffix}`));
  return { dir, db, wal, aof };
}

const spoil = (path, text) =>
  writeFileSync(path, readFileSync(path, "latin1").replace(text, text.toUpperCase()), "latin1");

async function recovered(dir, options) {
  const ledger = new Ledger();
  await (await attach(ledger, dir, options)).close();
  return ledger.entries;
}

test("a check, the log, a backup and a restore all have the AOF's tail", async () => {
  const { dir } = await crashedStore();
  expect(await checkStore(dir)).toMatchObject({ commands: 8, warning: undefined });
  const logged = [];
  for await (const { position, args } of readCommands(dir))
    if (args[0] === "RPUSH") logged.push({ position, entry: args[2] });
  expect(logged.map(({ entry }) => entry)).toEqual(ALL);
  const [backup, restored] = [tempDir(), tempDir()];
  await copyStore(dir, backup);
  await copyStore(dir, restored, { position: logged[3].position });
  expect([await recovered(backup), await recovered(restored)]).toEqual([ALL, ALL.slice(0, 3)]);
  expect([await recovered(dir), await recovered(dir)]).toEqual([ALL, ALL]);
});

test("the log reads on when its tail goes from the AOF into the store meanwhile", async () => {
  vi.useFakeTimers({ toFake: ["Date"] }); // So that the batches share records there.
  onTestFinished(() => void vi.useRealTimers());
  const { dir, ledger, persistence } = await attached({ appendfsync: "no" });
  for (let i = 0; i < 9000; i++) ledger.add(String(i).padEnd(1000));
  const entries = [];
  for await (const { args } of readCommands(dir)) {
    if (args[0] === "RPUSH" && entries.push(args[2]) === 1) await persistence.flush();
  }
  expect(entries).toEqual(ledger.entries);
});

test.each([
  ["deleted", (path) => rmSync(path), "is missing"],
  ["emptied", (path) => truncateSync(path), "has been cut short"],
  ["cut short", (path) => truncateSync(path, 4200), "has been cut short"],
  [
    "overwritten",
    (path) => writeFileSync(path, Buffer.alloc(readFileSync(path).length)),
    "has been cut short or replaced",
  ],
])("an AOF that was %s is refused, and what the store has can be saved", async (_, harm, fault) => {
  const { dir, aof } = await crashedStore();
  harm(aof);
  await expect(recovered(dir)).rejects.toThrow(new RegExp(`at log position 113, .*-aof, .*${fault}.*--position 113`));
  const saved = tempDir();
  await copyStore(dir, saved, { position: 113 });
  expect(await entriesIn(saved)).toEqual(["first", "second"]);
});

test("a crashed store's .db file alone is refused", async () => {
  const [{ db }, dir] = [await crashedStore(), tempDir()];
  copyFileSync(db, join(dir, "onelane.db"));
  await expect(recovered(dir)).rejects.toThrow("it was not stopped cleanly");
});

test("damage in the AOF that a power failure could do costs what follows it, and is told of", async () => {
  const { dir, aof } = await crashedStore();
  spoil(aof, "third");
  const onError = vi.fn();
  expect((await checkStore(dir)).warning).toContain("breaks off at log position 113");
  await expect(copyStore(dir, tempDir())).rejects.toThrow(/breaks off.*--position 113/);
  await expect(async () => {
    for await (const _ of readCommands(dir));
  }).rejects.toThrow("breaks off");
  expect(await recovered(dir, { onError })).toEqual(["first", "second"]);
  expect(onError.mock.calls).toEqual([[expect.objectContaining({ message: expect.stringContaining("breaks off") })]]);
});

test.each([
  ["deleted", (path) => rmSync(path)],
  ["emptied", (path) => truncateSync(path)],
  ["damaged", (path) => spoil(path, "second")],
])("a WAL that was %s costs nothing while the AOF has its writes, and is refused otherwise", async (_, harm) => {
  const covered = await crashedStore();
  harm(covered.wal);
  expect(await recovered(covered.dir)).toEqual(ALL);

  const { dir, wal, aof } = await crashedStore();
  spoil(aof, "second");
  harm(wal);
  await expect(recovered(dir)).rejects.toThrow("-wal has lost commits that were synced, up to position 113");
});

test("a WAL that has lost a snapshot is refused", async () => {
  const { dir, wal } = await crashedStore(async (ledger, persistence, live) => {
    // A reader keeps the snapshot from reaching the main file.
    const reader = await openStore(live, { readOnly: true });
    onTestFinished(() => reader.close());
    ledger.add("first");
    await persistence.compact();
  });
  rmSync(wal);
  await expect(recovered(dir)).rejects.toThrow("-wal has lost a snapshot that was synced");
});

test("a backup that is put in the place of a crashed store is not mixed with what that has left", async () => {
  const [{ dir, db, wal, aof }, backup] = [await crashedStore(), tempDir()];
  await copyStore(dir, backup, { position: 0 });
  copyFileSync(join(backup, "onelane.db"), db);
  const aside = join(tempDir(), "aof");
  await expect(recovered(dir)).rejects.toThrow(`${wal} is left from another state`);
  renameSync(aof, aside);
  await expect(recovered(dir)).rejects.toThrow(`${wal} is left from another state`);
  await expect(checkStore(dir)).rejects.toThrow(`${wal} is left from another state`);
  rmSync(wal);
  renameSync(aside, aof);
  await expect(recovered(dir)).rejects.toThrow(/does not know .*-aof.*remove that file and .*-wal/);
  rmSync(aof);
  expect(await recovered(dir)).toEqual([]);
});

test("a WAL that a reader has kept past a clean stop is the store's own, and no earlier copy's", async () => {
  const [dir, earlier] = [tempDir(), join(tempDir(), "earlier.db")];
  const db = join(dir, "onelane.db");
  await recovered(dir);
  copyFileSync(db, earlier);
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir);
  const reader = await openStore(dir, { readOnly: true });
  ledger.add("first");
  await persistence.close();
  await reader.close();
  expect(statSync(`${db}-wal`).size).toBeGreaterThan(0);
  const other = tempDir();
  cpSync(dir, other, { recursive: true });
  expect(await recovered(dir)).toEqual(["first"]);
  copyFileSync(earlier, join(other, "onelane.db"));
  await expect(recovered(other)).rejects.toThrow("-wal is left from another state");
});

test("an AOF without its store is neither replaced nor passed over", async () => {
  const { dir, db, wal, aof } = await crashedStore();
  for (const file of [db, wal]) rmSync(file);
  await expect(recovered(dir)).rejects.toThrow(`is missing, though ${aof} is there`);
  await expect(copyStore((await crashedStore()).dir, dir)).rejects.toThrow(`${aof} exists already`);
});

test("a write that never finished is not taken for a lost one", async () => {
  const { dir, aof } = await crashedStore();
  const file = readFileSync(aof);
  writeFileSync(aof, file.fill(0, file.indexOf("fourth")));
  expect(await checkStore(dir)).toMatchObject({ commands: 6, warning: undefined });
});

test("commits are kept when another program has removed the WAL after a copy of the folder", async () => {
  const { dir, ledger, persistence } = await attached();
  ledger.add("first");
  await persistence.flush();
  cpSync(dir, tempDir(), { recursive: true });
  const program = `new (require(process.argv[1]))(process.argv[2]).exec("SELECT count(*) FROM log").close()`;
  const driver = Object.keys(createRequire(import.meta.url).cache).find((path) =>
    /better-sqlite3.lib.index/.test(path),
  );
  execFileSync(process.execPath, ["-e", program, driver, join(dir, "onelane.db")]);
  expect(existsSync(join(dir, "onelane.db-wal"))).toBe(false);
  ledger.add("second");
  await persistence.flush();
  const copy = tempDir();
  cpSync(dir, copy, { recursive: true });
  spoil(join(copy, "onelane.db-aof"), "second");
  expect(await recovered(copy)).toEqual(["first", "second"]);
});

test("the owner gets its file lock back after a copy of the folder", async () => {
  const { dir } = await attached();
  const { ino } = statSync(join(dir, "onelane.db-lock"));
  const isLocked = () => new RegExp(`WRITE +${process.pid} \\S+:${ino} `).test(readFileSync("/proc/locks", "utf8"));
  cpSync(dir, tempDir(), { recursive: true });
  expect(isLocked()).toBe(false);
  await expect.poll(isLocked, { timeout: 20_000 }).toBe(true);
}, 30_000);
