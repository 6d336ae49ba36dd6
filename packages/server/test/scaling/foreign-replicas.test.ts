// Redis skips a command of the stream that it lacks, and acknowledges it all the same. It must never be sent one.
import { once } from "node:events";
import net from "node:net";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { NEED, needsOf } from "../../src/replication/needs.js";
import { AbilityRecords } from "../../src/replication/primary/abilities.js";
import { hasProgram, launch } from "../support/server.js";
import { connect, encode } from "../support/wire.js";
import { caughtUp, fullSyncsOf, REDIS, startNode } from "./support.js";

const EXPIRING = "HSETEX h EX 1000 FIELDS 1 a 1";
const NACK = ["XADD x 1 a 1", "XGROUP CREATE x g 0", "XNACK x g FAIL IDS 1 1 FORCE"];
const LIBRARY = "#!lua name=l\nredis.register_function{function_name='f', callback=function() end, flags={'%'}}";

const [REDIS_7, REDIS_8, VALKEY_8, VALKEY_9] = [
  [],
  ["capa", "rdb-channel-repl"],
  ["version", "8.1.0"],
  ["version", "9.0.0"],
];

describe("a replica that is not Onelane", () => {
  let primary: Awaited<ReturnType<typeof launch>>;
  let lastPort = 0;
  const tasks = [];
  beforeAll(async () => {
    primary = await launch(["--appendonly", "no"], { cleanUp: (task) => tasks.unshift(task) });
  });
  afterAll(async () => {
    for (const task of tasks) await task();
  });

  /** An empty primary, and a peer that names a port of its own, and plays a replica on each `link`. */
  async function begin(replconf, { keepsData = false } = {}) {
    const client = await connect(primary.port);
    const run = async (...lines) => {
      for (const line of lines) expect(await client.send(...[line].flat())).not.toMatch(/^-/);
    };
    await run("CLIENT KILL TYPE replica", ...(keepsData ? [] : ["FLUSHALL", "FUNCTION FLUSH"]));
    const port = ++lastPort;
    let place = ["?", -1];

    async function link({ loads = true } = {}) {
      const socket = net
        .connect(primary.port, "127.0.0.1")
        .setEncoding("latin1")
        .on("error", () => {});
      onTestFinished(() => void socket.destroy());
      let received = "";
      socket.on("data", (chunk) => (received += chunk));
      const until = (isDone) => expect.poll(isDone, { interval: 2 }).toBe(true);
      socket.write(encode("REPLCONF", "listening-port", port, "capa", "eof", ...replconf) + encode("PSYNC", ...place));
      await until(() => /\+CONTINUE|\$EOF:(\w{40}).*\1/s.test(received));
      const [, id, offset, version] = /FULLRESYNC (\w+) (\d+).*?REDIS(\d{4})/s.exec(received) ?? [];
      if (loads) {
        if (id !== undefined) place = [id, Number(offset) + 1];
        socket.write(encode("REPLCONF", "ACK", place[1] - 1));
        while (!(await client.send("INFO replication")).includes(`port=${port},state=online`));
      }
      return {
        sync: id === undefined ? "partial" : Number(version),
        close: () => once(socket.destroy(), "close"),
        /** Whether it gets these writes. If not, it must be dropped. */
        async gets(...lines) {
          received = "";
          await run(...lines, "SET last write");
          await until(() => socket.destroyed || received.includes("last"));
          return received.includes("last");
        },
      };
    }
    return { client, run, link };
  }

  test.each([
    ["JSON", ["JSON.SET j $ 1"]],
    ["an expiring field", [EXPIRING]],
    ["an idempotent ID", ["XADD x IDMP p i * a 1"]],
    ["a stream's retention", ["XADD x 1 a 1", "XCFGSET x IDMP-MAXSIZE 5"]],
    ["a NACK", NACK],
  ])("syncs again for %s, written or restored, and then gets such writes over any link", async (_, lines) => {
    const { run, link } = await begin(REDIS_7);
    expect(await (await link()).gets(...lines)).toBe(false);
    const second = await link();
    expect(await second.gets("FLUSHALL", ...lines)).toBe(true);
    await second.close();
    expect((await link()).sync).toBe("partial");

    const copy = "local key = redis.call('KEYS', '?')[1] redis.call('SET', 'payload', redis.call('DUMP', key))";
    await run(["EVAL", `${copy} redis.call('DEL', key)`, 0]);
    const other = await (await begin(REDIS_7, { keepsData: true })).link();
    expect(await other.gets(["EVAL", "redis.call('RESTORE', 'k', 0, redis.call('GET', 'payload'))", 0])).toBe(false);
  });

  test("syncs again for a function with a flag that only Onelane has", async () => {
    const replica = await (await begin(REDIS_8)).link();
    const load = (flag) => ["FUNCTION", "LOAD", "REPLACE", LIBRARY.replace("%", flag)];
    expect([await replica.gets(load("no-writes")), await replica.gets(load("allow-key-locking"))]).toEqual([
      true,
      false,
    ]);
  });

  test("gets newer commands whose effects are old, and is not dropped for what was rolled back", async () => {
    const { client, run, link } = await begin(REDIS_7);
    const replica = await link();
    await run("CLIENT ATOMIC ON", "MULTI", "JSON.SET j $ 1", "INCR j");
    expect(await client.send("EXEC")).toMatch(/^-EXECABORT/);
    const lines = [
      "HSETEX h FIELDS 1 a 1",
      "MSETEX 1 k v EX 9",
      "SET k w IFEQ v",
      "XADD x KEEPREF 1 idmp 1",
      "DELEX k",
    ];
    expect(await replica.gets(...lines)).toBe(true);
  });

  test("cannot go on across such a write, and proves nothing by a sync of data that has gone or that it did not load", async () => {
    const { run, link } = await begin(REDIS_7);
    await (await link()).close();
    await run("JSON.SET j $ 1");
    for (const _try of [1, 2]) {
      const failing = await link({ loads: false });
      expect(failing.sync).toBe(10);
      await failing.close();
    }
    await run("DEL j");
    expect(await (await link()).gets("JSON.SET j $ 1")).toBe(false);
  });

  test.each([
    ["Redis 8", REDIS_8, true],
    ["Valkey 9", VALKEY_9, true],
    ["Valkey 8", VALKEY_8, false],
  ])("is known by its handshake as %s, to have expiring fields or not", async (_, replconf, hasThem) => {
    expect(await (await (await begin(replconf)).link()).gets(EXPIRING)).toBe(hasThem);
  });

  test("is tried with the later version if it is Redis 8 and the data has gone, until it fails to load one", async () => {
    expect(await (await (await begin(REDIS_7)).link()).gets(...NACK, "DEL x")).toBe(false);
    const tried = await (await begin(REDIS_8)).link();
    expect([tried.sync, await tried.gets(...NACK, "DEL x")]).toEqual([14, true]);

    const older = await begin(REDIS_8);
    const failing = await older.link({ loads: false });
    await failing.close();
    const fallback = await older.link();
    expect([failing.sync, fallback.sync < 14, await fallback.gets(...NACK, "DEL x")]).toEqual([14, true, false]);
    expect((await older.link()).sync).toBeLessThan(14);
  });
});

test("a replica that keeps failing to load its full sync waits longer for each, until it has loaded one", () => {
  const [records, replica] = [new AbilityRecords(), { host: "h", replconf: { port: 1 }, proven: 0 }];
  const waits = Array.from({ length: 8 }, () => {
    records.noteSyncBegun(replica, 10);
    return records.secondsToWait(replica);
  });
  records.noteAcknowledged(replica);
  expect([waits, records.secondsToWait(replica)]).toEqual([[0, 0, 1, 2, 3, 4, 5, 5], 0]);
});

test.each([
  ["SET k v IFEQ w", NEED.rdb13],
  ["SET ifeq ifeq PXAT 5", 0],
  ["XADD x MAXLEN ~ 5 LIMIT 9 ACKED 1-1 a 1", NEED.rdb13],
  ["XADD x NOMKSTREAM MAXLEN = 5 1-1 acked 1", 0],
  ["XTRIM x MINID 5 DELREF", NEED.rdb13],
  ["BITOP ONE d a b", NEED.rdb13],
  ["BITOP and d a b", 0],
  ["ZUNIONSTORE d 1 z AGGREGATE COUNT", NEED.rdb14],
])("the options of a primary's %s are judged", (line, needs) => {
  const [name, ...args] = line.split(" ");
  expect(needsOf(name, args)).toBe(needs);
});

describe.skipIf(!hasProgram("redis-server", "replication to Redis"))("Redis 7.0", () => {
  test("is never counted by WAIT for a transaction that it cannot hold, and follows once that data has gone", async () => {
    const [primary, redis, onelane] = await Promise.all([startNode(), startNode([], REDIS), startNode()]);
    await Promise.all([redis.follow(primary), onelane.follow(primary)]);
    const wire = await primary.connect();
    for (const line of ["MULTI", "SET paid yes", EXPIRING, "EXEC"]) await wire.send(line);
    await expect.poll(redis.output).toContain("Can't handle RDB format version 12");
    expect(await wire.send("WAIT 2 20")).toMatch(/^:[01]$/);
    expect(primary.output()).toContain("a write needs expiring hash fields");
    await wire.send("DEL h");
    expect([await wire.send("WAIT 2 0"), await redis.client.get("paid")]).toEqual([":2", "yes"]);
    expect(fullSyncsOf(primary, onelane)).toBe(1);

    const names = (node, ...filter) => node.client.command("LIST", ...filter);
    const known = await names(redis);
    const newer = (await names(primary, "FILTERBY", "ACLCAT", "write")).filter((name) => !known.includes(name));
    expect(newer.filter((name) => needsOf(name.toUpperCase(), []) === 0)).toEqual([]);
  });

  test.each([1, 200_000])("syncs again as the replica of a replica, for a transaction with %i bytes", async (bytes) => {
    const [primary, middle, redis] = await Promise.all([startNode(), startNode(), startNode([], REDIS)]);
    await middle.follow(primary);
    await redis.follow(middle);
    await primary.client
      .multi()
      .set("paid", "yes")
      .call("JSON.SET", "j", "$", `"${"x".repeat(bytes)}"`)
      .del("j")
      .exec();
    await caughtUp(primary, middle, redis);
    expect([await redis.client.get("paid"), fullSyncsOf(middle, redis)]).toEqual(["yes", 2]);
  });
});
