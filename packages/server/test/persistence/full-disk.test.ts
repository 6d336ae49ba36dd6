import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryDir } from "../support/server.js";
import { MAY_MOUNT, smallDisk } from "./small-disk.js";
import { info, start, untilIdle } from "./support.js";

const DIST = new URL("../../../../dist/", import.meta.url).href;
const VALUE_BYTES = 256 * 1024;

/** Writes this much of values that do not compress, over so many keys. */
async function writeRandom(server, mib, keyCount = Infinity) {
  for (let i = 0; i < (mib * 2 ** 20) / VALUE_BYTES; i++) {
    expect(await server.send("SET", `key:${i % keyCount}`, randomBytes(VALUE_BYTES).toString("latin1"))).toBe("+OK");
  }
}

describe.runIf(MAY_MOUNT)("on a small disk", () => {
  test("a compaction that cannot fit is not begun, writes go on, and the server restarts", async () => {
    const disk = await smallDisk(64);
    const server = await start(["--auto-aof-rewrite-percentage", "0"], disk.place);
    await writeRandom(server, 35);
    await server.send("WAITAOF 1 0 0");
    await server.send("BGREWRITEAOF");
    await untilIdle(server);
    await expect.poll(server.output).toMatch(/Compaction failed: the disk has no room .* MiB to spare/);
    expect([await server.send("DEL key:0"), await server.send("WAITAOF 1 0 0")]).toEqual([":1", "[:1, :0]"]);
    await server.stop();
    const again = await start([], disk.place);
    expect([await again.send("DBSIZE"), await again.send("SET k v")]).toEqual([":139", "+OK"]);
  });

  test.each([5, 12, 19])("a draft of %i MiB gives way to the log when another program fills the disk", async (mib) => {
    const disk = await smallDisk(128);
    const program = `
      const store = await (await import("${DIST}persist.js")).openStore(dir);
      const record = (n) => ({ position: n * ${VALUE_BYTES}, timeMs: 1, checksum: 0, data: Buffer.alloc(${VALUE_BYTES}) });
      await store.clearDraft();
      for (let n = 0; n < ${4 * mib}; n++) await store.writeDraft(record(n));
      (await import("node:child_process")).spawnSync("sh", ["-c", "cat /dev/zero > filler"], { cwd: dir });
      for (let n = 0; n < 4; n++) await store.append([record(n)]);
      await store.commitDraft({ position: 0, timeMs: 1, bytes: 1, unpackedBytes: 1 }).catch((error) => console.log(error.message));
      await store.close();`;
    const { dir } = disk.place;
    expect(disk.runModule(program)).toEqual({
      status: 0,
      output: "the disk has no room for a snapshot\n",
    });
    expect(Number(disk.run("stat", "-c%s", join(dir, "onelane.db")).output)).toBeLessThan(2 * 2 ** 20);
  });

  test("data that is larger than the room is compacted all the same if it packs small", async () => {
    const disk = await smallDisk(16);
    const server = await start([], disk.place);
    await server.send("SETRANGE zeros 30000000 x");
    await server.send("BGREWRITEAOF");
    await untilIdle(server);
    expect(await info(server)).toMatchObject({ aof_last_bgrewrite_status: "ok", aof_rewrites: "1" });
  });

  test("a compaction that had no room is tried again as soon as the data has gone", async () => {
    const disk = await smallDisk(32);
    const server = await start(["--auto-aof-rewrite-percentage", "0"], disk.place);
    await writeRandom(server, 17);
    await server.send("WAITAOF 1 0 0");
    // Each failure doubles the wait, which so reaches a minute.
    for (let failures = 0; failures < 6; failures++) {
      await server.send("BGREWRITEAOF");
      await untilIdle(server);
    }
    expect(await info(server)).toMatchObject({ aof_rewrites_consecutive_failures: "6" });
    await server.send("CONFIG SET auto-aof-rewrite-percentage 100");
    await server.send("FLUSHALL");
    await expect.poll(() => info(server)).toMatchObject({ aof_last_bgrewrite_status: "ok" });
  });

  test("a slow reader fills the disk only until it has finished", async () => {
    const disk = await smallDisk(16);
    const { status, output } = disk.runModule(`
      const { attach, openStore } = await import("${DIST}persist.js");
      const { Engine } = await import("${DIST}engine.js");
      const engine = new Engine();
      const persistence = await attach(engine, dir, { onError() {} });
      const reader = await openStore(dir, { readOnly: true });
      const { randomBytes } = await import("node:crypto");
      try {
        for (let left = 200; left > 0; left--) {
          engine.session().call("SET", "k", randomBytes(100_000));
          await persistence.flush();
        }
      } catch (error) {
        console.log(error.message);
      }
      await reader.close();
      await persistence.compact();
      console.log(engine.session().call("SET", "k", "v"));
      await persistence.close();`);
    expect([status, output]).toEqual([
      0,
      expect.stringMatching(/full until a reader, such as a backup, has finished\nOK\n$/),
    ]);
  });

  test("the log never takes the room for its compaction, however fast a quarter of the disk is overwritten", async () => {
    const disk = await smallDisk(64);
    const server = await start([], disk.place);
    await writeRandom(server, 128, 64);
    expect(await info(server)).toMatchObject({ aof_last_write_status: "ok", aof_last_bgrewrite_status: "ok" });
  });

  test.each(["SIGTERM", "SIGKILL"])("once it is full after %s, reads are served and the tools work", async (signal) => {
    const [disk, elsewhere] = [await smallDisk(8), temporaryDir()];
    const { dir } = disk.place;
    let server = await start([], disk.place);
    await server.send("SET k v");
    await server.send("SET brief v PX 1");
    await server.stop(signal);
    disk.fill();
    expect(disk.runBinary("backup", dir, join(elsewhere, "onelane.db"))).toMatchObject({ status: 0 });
    expect(disk.runBinary("export", dir, join(temporaryDir(), "dump.rdb"))).toMatchObject({ status: 0 });
    disk.fill();

    server = await start([], disk.place);
    expect(await server.send("MGET k brief")).toBe('["v", nil]');
    expect(await server.send("SET k w")).toBe("-MISCONF Errors writing to the AOF file: the disk is full");
    expect(disk.runBinary("check", dir)).toMatchObject({ status: 0 });
    expect(await server.stop("SIGTERM")).toBe(0);

    server = await start([], disk.place);
    disk.unfill();
    await expect.poll(() => server.send("APPEND k w")).toBe(":2");
    await server.stop();
    expect(await (await start([], disk.place)).send("GET k")).toBe('"vw"');
    expect(await (await start([], { dir: elsewhere })).send("GET k")).toBe('"v"');
  });

  test("a new store on a full disk is refused, saying so", async () => {
    const disk = await smallDisk(1);
    disk.fill();
    await expect(start([], disk.place)).rejects.toThrow("cannot be opened: the disk is full");
  });
});
