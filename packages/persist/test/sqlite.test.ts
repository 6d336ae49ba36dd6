import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { attach, copyStore, openStore } from "../src/index.js";
import { connect, readPragma } from "../src/stores/sqlite/driver.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";

vi.setConfig({ testTimeout: 60_000 });

const MIB = 1024 * 1024;
const NEVER = { compaction: { percentage: 0 } };

/** A snapshot of "a", then "b", "c" and "d" in 52 bytes of log each. */
async function smallStore() {
  const dir = tempDir();
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir);
  ledger.add("a");
  await persistence.compact();
  for (const entry of "bcd") {
    ledger.add(entry);
    await persistence.flush(); // Or they might share a record.
  }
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
  expect(modes).toEqual(Array(6).fill(0o600));
});

test("another process is refused while readers are not, and kill -9 leaves no stale lock", async () => {
  const dir = tempDir();
  const child = runProgram(dir, 'console.log("ready"); setTimeout(() => {}, 60_000);');
  await once(child.stdout, "data");
  await expect(openStore(dir)).rejects.toThrow(`is in use by another server, process ${child.pid} on `);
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
  ["PRAGMA user_version = 4", /has format 4, and this release reads up to format 3.*Upgrade/],
  ["PRAGMA application_id = 0", /is not an Onelane store/],
])("after %s, the store is refused and left untouched", async (statement, message) => {
  const { dir, file } = await smallStore();
  connect(file).exec(statement).close();
  const before = [readdirSync(dir), readFileSync(file).toString("hex")];
  await expect(attach(new Ledger(), dir)).rejects.toThrow(message);
  expect([readdirSync(dir), readFileSync(file).toString("hex")]).toEqual(before);
});

test("a store of format 2 keeps its data, and its format until it is opened for writing", async () => {
  const { dir, file } = await smallStore();
  function format() {
    const db = connect(file);
    const number = readPragma(db, "user_version");
    db.close();
    return number;
  }
  expect(format()).toBe(3);
  connect(file).exec("PRAGMA user_version = 2").close();
  await (await openStore(dir, { readOnly: true })).close();
  expect(format()).toBe(2);
  await (await attach(new Ledger(), dir)).close();
  expect([await entriesIn(dir), format()]).toEqual([["a", "b", "c", "d"], 3]);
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

test("the AOF and the WAL stay bounded under writes that never yield, and compaction gives the space back", async () => {
  const dir = tempDir();
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir, NEVER);
  const session = ledger.session();
  const sizeOf = (suffix) => statSync(join(dir, `onelane.db${suffix}`)).size;
  let besideBytes = 0;
  for (let i = 0; i < 1000; i++) {
    session.call("SET", "large", "x".repeat(100_000));
    besideBytes = Math.max(besideBytes, sizeOf("-wal") + sizeOf("-aof"));
  }
  expect(persistence.status().written).toBeGreaterThan(100_000_000);
  expect(besideBytes).toBeLessThan(40 * MIB);
  session.call("DEL", "large");
  ledger.add("kept");
  await persistence.compact();
  expect(sizeOf("") + sizeOf("-wal")).toBeLessThan(MIB);
  await persistence.close();
  expect(await entriesIn(dir)).toEqual(["kept"]);
});

test("after a clean stop the .db file alone is the whole store", async () => {
  const [{ dir, file }, other] = [await smallStore(), tempDir()];
  expect(readdirSync(dir)).toEqual(["onelane.db", "onelane.db-history", "onelane.db-lock"]);
  copyFileSync(file, join(other, "onelane.db"));
  expect(await entriesIn(other)).toEqual([..."abcd"]);
});

test("the log is loaded a page at a time, though its records all end inside a command", async () => {
  const dir = tempDir();
  const ledger = new Ledger();
  const persistence = await attach(ledger, dir, NEVER);
  ledger.add(...Array(200).fill("x".repeat(100_000)));
  await persistence.close();
  const loaded = [0];
  await (await attach(new Ledger(), dir, { onProgress: ({ loadedBytes }) => loaded.push(loadedBytes) })).close();
  expect(loaded.at(-1)).toBeGreaterThan(20_000_000);
  expect(Math.max(...loaded.slice(1).map((bytes, i) => bytes - loaded[i]))).toBeLessThan(2 * MIB);
});
