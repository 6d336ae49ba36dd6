// The server on a real disk: its syncs, a sync that fails, and files that others touch.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { crc32, gunzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { connect as openDatabase } from "../../../persist/src/stores/sqlite/driver.js";
import { startServer } from "../../src/index.js";
import { COMMAND, hasProgram, runBinary, temporaryDir } from "../support/server.js";
import { connect, encode } from "../support/wire.js";
import { moodyStore, restart, start, tryToStart } from "./support.js";

const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

test.runIf(hasProgram("cc", "the test of a failed writeback"))(
  "a failed writeback of the main file loses no acknowledged write, though a reader had cut a checkpoint short",
  async () => {
    const library = join(temporaryDir(), "failing-writeback.so");
    execFileSync("cc", ["-shared", "-fPIC", "-o", library, fixture("failing-writeback.c")]);
    const flags = ["--appendfsync", "always", "--auto-aof-rewrite-percentage", "0"];
    const server = await start(flags, { command: ["env", `LD_PRELOAD=${library}`, ...COMMAND] });
    const acknowledged = [];
    async function write(count) {
      for (let left = count; left > 0; left--) {
        const key = `key:${acknowledged.length}`;
        await expect.poll(async () => (await server.connect()).send("SET", key, "x".repeat(800_000))).toBe("+OK");
        acknowledged.push(key);
      }
    }
    await write(10);
    const reader = openDatabase(join(server.dir, "onelane.db"), { readonly: true });
    reader.exec("BEGIN; SELECT count(*) FROM log");
    await write(30);
    reader.close();
    writeFileSync(join(server.dir, "fail-writeback"), "");
    await write(60);
    expect(existsSync(join(server.dir, "fail-writeback"))).toBe(false);
    expect(await (await restart(server)).send("EXISTS", ...acknowledged)).toBe(":100");
  },
);

test.each(["everysec", "always"])("under %s, an emptied WAL is refused, or costs no write", async (policy) => {
  const server = await start(["--appendfsync", policy]);
  await server.send("SET k v");
  await server.send("WAITAOF 1 0 0");
  await server.stop();
  truncateSync(join(server.dir, "onelane.db-wal"));
  if (policy === "everysec") expect(await (await restart(server)).send("GET k")).toBe('"v"');
  else expect(tryToStart(server.dir)).toMatchObject({ status: 1, output: expect.stringContaining("has lost commits") });
});

test("a program that copies its server's folder keeps the store, and readers do it no harm", async () => {
  const dir = temporaryDir();
  const server = await startServer({ dir, settings: { appendfsync: "always" } });
  onTestFinished(server.close);
  const client = await connect(server.port);
  const batch = encode("INCR", "n").repeat(100);
  for (const [index, tool] of ["start", "check", "check"].entries()) {
    cpSync(dir, temporaryDir(), { recursive: true });
    client.write(batch);
    const refusal = new RegExp(`process ${process.pid} on .*, which listens on 127.0.0.1:${server.port}`);
    if (tool === "start") expect(tryToStart(dir)).toMatchObject({ status: 1, output: expect.stringMatching(refusal) });
    else expect(runBinary("check", dir)).toMatchObject({ status: 0 });
    for (let n = 1; n <= 100; n++) expect(await client.read()).toBe(`:${100 * index + n}`);
  }
  // The kernel's list shows that SQLite has its lock on the WAL's index again, without which a reader would rebuild that.
  expect(readFileSync("/proc/locks", "utf8")).toMatch(new RegExp(`READ +${process.pid} \\S+ 128 128`));
  await server.crash();
  await server.restart();
  expect(await (await connect(server.port)).send("GET n")).toBe('"300"');
});

test.each(["everysec", "always"])("under %s, a server whose folder is removed stores its data anew", async (policy) => {
  const server = await start(["--appendfsync", policy]);
  await server.send("SET a 1");
  rmSync(server.dir, { recursive: true });
  expect([await server.send("SET b 2"), await server.send("WAITAOF 1 0 0")]).toEqual(["+OK", "[:1, :0]"]);
  await expect.poll(server.output).toContain("has been removed or replaced, so the data is being stored anew");
  const again = await restart(server);
  rmSync(join(server.dir, "onelane.db"));
  expect(await again.stop("SIGTERM")).toBe(0);
  expect(await (await restart(again)).send("MGET a b")).toBe('["1", "2"]');
});

test("the server will not stop while another file is in the place of its store", async () => {
  const server = await start();
  const db = join(server.dir, "onelane.db");
  await server.send("SET k v");
  rmSync(db);
  writeFileSync(db, "somebody else's");
  expect(await server.send("SHUTDOWN")).toBe("-ERR Errors trying to SHUTDOWN. Check logs.");
  rmSync(db);
  expect(await (await restart(server, [], "SIGTERM")).send("GET k")).toBe('"v"');
});

function crashedStore(format) {
  const dir = temporaryDir();
  const files = JSON.parse(gunzipSync(readFileSync(fixture(`format-${format}-crashed.json.gz`))));
  for (const [name, base64] of Object.entries(files)) writeFileSync(join(dir, name), base64, "base64");
  return dir;
}

test.each([1, 2])("a backup of format %i is not given the WAL that a crash of release 0.2.0 has left", (format) => {
  const dir = crashedStore(2);
  writeFileSync(join(dir, "onelane.db-owner"), "process 1 on a host\n");
  rmSync(join(dir, "onelane.db-aof"));
  cpSync(fixture(`format-${format}.db`), join(dir, "onelane.db"));
  expect(tryToStart(dir)).toMatchObject({ status: 1, output: expect.stringContaining("-wal is left from another") });
});

test("a store that release 0.2.0 wrote through a module, and so without an AOF, opens whole after a crash", async () => {
  const [live, store] = [await start(), moodyStore()];
  await live.stop("SIGTERM");
  const command = Buffer.from(encode("SET", "k", "v"));
  const db = openDatabase(join(live.dir, "onelane.db"));
  db.prepare("INSERT INTO log VALUES (0, 1, ?, ?)").run(crc32(command, crc32("log 0 1")), command);
  cpSync(live.dir, store.dir, { recursive: true });
  db.close();
  writeFileSync(join(store.dir, "onelane.db-owner"), "process 1 on a host\n");
  expect(await (await start(store.flags, store)).send("GET k")).toBe('"v"');
});

test("a crashed store of format 1 is refused without its WAL", () => {
  const dir = crashedStore(1);
  rmSync(join(dir, "onelane.db-wal"));
  expect(tryToStart(dir)).toMatchObject({ status: 1, output: expect.stringContaining("has lost commits") });
});

test.each([1, 2, 3])("a store of format %i opens whole as kill -9 left it", async (format) => {
  const server = await start([], { dir: crashedStore(format) });
  expect(await server.send("RPUSH trail later")).toBe(":4");
  expect(await (await restart(server)).send("LRANGE trail 0 -1")).toBe('["snapshot", "synced", "unsynced", "later"]');
});
