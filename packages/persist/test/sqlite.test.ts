import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import {
  copyFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { attach, checkStore, copyStore, openStore } from "../src/index.js";
import { connect } from "../src/stores/sqlite/driver.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";

vi.setConfig({ testTimeout: 60_000 });

const MIB = 1024 * 1024;
const NEVER = { compaction: { percentage: 0 } };
const bytesIn = (dir) => readdirSync(dir).reduce((sum, name) => sum + statSync(join(dir, name)).size, 0);

/** A snapshot of "a", then "b", "c" and "d" in 52 bytes of log each. */
async function smallStore() {
  const dir = tempDir();
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir);
  ledger.add("a");
  await persistence.compact();
  for (const entry of "bcd") ledger.add(entry);
  await persistence.close();
  return { dir, file: join(dir, "onelane.db") };
}

function runProgram(dir, body) {
  const program = `
    import { attach } from "${new URL("../dist/persist.js", import.meta.url)}";
    import { Engine } from "${new URL("../../engine/dist/engine.js", import.meta.url)}";
    const engine = new Engine();
    await attach(engine, ${JSON.stringify(dir)});
    engine.session().call("RPUSH", "l", "a");
    ${body}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", program], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child;
}

test("every file is for its owner only", async () => {
  const dir = tempDir();
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir);
  ledger.add("a");
  await persistence.flush();
  const modes = readdirSync(dir).map((name) => statSync(join(dir, name)).mode & 0o777);
  await persistence.close();
  expect(modes).toEqual(Array(5).fill(0o600));
});

test("another process is refused while readers are not, and kill -9 leaves no stale lock", async () => {
  const dir = tempDir();
  const child = runProgram(dir, 'console.log("ready"); setTimeout(() => {}, 60_000);');
  await once(child.stdout, "data");
  await expect(openStore(dir)).rejects.toThrow("is in use by another server");
  expect(await entriesIn(dir)).toEqual(["a"]);
  child.kill("SIGKILL");
  await once(child, "exit");
  const ledger = new Ledger();
  await (await attach(ledger, dir)).close();
  expect(ledger.entries).toEqual(["a"]);
});

test("a program that never closes its store still ends, and has lost nothing", async () => {
  const dir = tempDir();
  expect(await once(runProgram(dir, ""), "exit")).toEqual([0, null]);
  expect(await entriesIn(dir)).toEqual(["a"]);
});

test.each([
  [
    "UPDATE log SET data = zeroblob(52) WHERE position = 104",
    /at log position 104, a record fails its.*--position 104/,
  ],
  ["UPDATE log SET time_ms = 1 WHERE position = 156", /at log position 156, a record fails its checksum/],
  ["DELETE FROM log WHERE position = 104", /at log position 104, a record is missing/],
  ["DELETE FROM snapshot_records", /at byte 0 of the snapshot, a record is missing.*Restore a backup/],
  ["UPDATE snapshot SET position = 104", /at byte 0 of the snapshot, a record fails its checksum/],
  ["UPDATE snapshot SET bytes = 0", /snapshot is not of the recorded size/],
  ["DELETE FROM snapshot", /"snapshot" has 0 rows/],
  ["DROP TABLE log", /is damaged.*no such table/],
  ["PRAGMA user_version = 2", /has format 2, and this release reads format 1.*Upgrade/],
  ["PRAGMA application_id = 0", /is not an Onelane store/],
])("after %s, the store is refused and left untouched", async (statement, message) => {
  const { dir, file } = await smallStore();
  connect(file).exec(statement).close();
  const before = [readdirSync(dir), readFileSync(file).toString("hex")];
  await expect(attach(new Ledger(), dir)).rejects.toThrow(message);
  expect([readdirSync(dir), readFileSync(file).toString("hex")]).toEqual(before);
});

test.each([
  ["emptied", (file) => truncateSync(file)],
  ["cut short", (file) => truncateSync(file, 9000)],
  ["overwritten", (file) => writeFileSync(file, "x".repeat(9000))],
])("a file that was %s is not taken for a new store", async (_, harm) => {
  const { dir, file } = await smallStore();
  harm(file);
  await expect(attach(new Ledger(), dir)).rejects.toThrow("is damaged");
});

test("the way out of a damaged log saves all that came before the damage", async () => {
  const { dir, file } = await smallStore();
  connect(file).exec("UPDATE log SET checksum = 0 WHERE position = 104").close();
  const saved = tempDir();
  await copyStore(dir, saved, { position: 104 });
  expect(await entriesIn(saved)).toEqual(["a", "b"]);
});

/** The files of a store as a crash leaves them, with "first" and "second" synced, and then two commits that are not. */
async function crashedStore() {
  const [live, dir] = [tempDir(), tempDir()];
  const ledger = new Ledger();
  const persistence = await attach(ledger, live, { appendfsync: "no" });
  for (const entry of ["first", "second"]) ledger.add(entry);
  await persistence.flush();
  for (const entry of ["third", "fourth"]) ledger.add(entry);
  cpSync(live, dir, { recursive: true });
  await persistence.close();
  const wal = join(dir, "onelane.db-wal");
  const spoil = (text) => writeFileSync(wal, readFileSync(wal, "latin1").replace(text, text.toUpperCase()), "latin1");
  return { dir, wal, spoil };
}

test("a WAL that has lost synced commits is refused, and what came before them can be saved", async () => {
  const { dir, wal, spoil } = await crashedStore();
  spoil("second");
  const before = readFileSync(wal, "hex");
  const message = /at log position 56, .*-wal has lost commits that were synced, up to position 113.*--position 56/;
  await expect(attach(new Ledger(), dir)).rejects.toThrow(message);
  await expect(checkStore(dir)).rejects.toThrow(message);
  expect(readFileSync(wal, "hex")).toBe(before);
  const saved = tempDir();
  await copyStore(dir, saved, { position: 56 });
  expect(await entriesIn(saved)).toEqual(["first"]);
});

test("a power failure that tears commits which were not synced raises no alarm", async () => {
  const { dir, spoil } = await crashedStore();
  spoil("third");
  expect(await entriesIn(dir)).toEqual(["first", "second"]);
});

test("an older backup can be put in the place of a crashed store and its WAL", async () => {
  const [{ dir, wal }, backup] = [await crashedStore(), tempDir()];
  await copyStore(dir, backup, { position: 0 });
  copyFileSync(join(backup, "onelane.db"), join(dir, "onelane.db"));
  rmSync(wal);
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir, { appendfsync: "no" });
  onTestFinished(() => persistence.close());
  ledger.add("new");
  expect(await entriesIn(dir)).toEqual(["new"]);
});

test("a value and a snapshot chunk of many records come back whole", async () => {
  const dir = tempDir();
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir);
  ledger.add(randomBytes(MIB).toString("latin1"));
  await persistence.compact();
  ledger.add("small", randomBytes(3 * MIB).toString("latin1"));
  await persistence.close();
  expect((await entriesIn(dir)).join() === ledger.entries.join()).toBe(true);
});

test("the WAL stays bounded under writes that never yield, and compaction gives the space back", async () => {
  const dir = tempDir();
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir, NEVER);
  const session = ledger.session();
  let walBytes = 0;
  for (let i = 0; i < 200; i++) {
    session.call("SET", "large", "x".repeat(MIB));
    walBytes = Math.max(walBytes, statSync(join(dir, "onelane.db-wal")).size);
  }
  expect(persistence.status().written).toBeGreaterThan(200 * MIB);
  expect(walBytes).toBeLessThan(135 * MIB);
  session.call("DEL", "large");
  ledger.add("kept");
  await persistence.compact();
  expect(bytesIn(dir)).toBeLessThan(MIB);
  await persistence.close();
  expect(await entriesIn(dir)).toEqual(["kept"]);
});
