import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { RdbLoader } from "../../src/data/rdb/loaders.js";
import { REDIS_VERSION, startRedis } from "../generator/redis-process.js";
import { newSession, seededRandom } from "../support/harness.js";
import { ALL_KEYS, describeAll, describeKey, fileOf, KEYS, LIBRARY, SMALL_KEYS, shown } from "./samples.js";

const bulkOf = (resp) => resp.slice(resp.indexOf("\n") + 1, -2);

async function newRedis() {
  const redis = await startRedis(["--enable-debug-command", "yes", "--sanitize-dump-payload", "yes"]);
  onTestFinished(() => redis.stop());
  return { redis, ask: async (...words) => shown((await redis.send([words]))[0]) };
}

describe.skipIf(REDIS_VERSION === undefined)("beside a real Redis", { timeout: 60_000 }, () => {
  test("every type comes through DUMP and RESTORE unchanged, and goes back as a replica would get it", async () => {
    const { redis, ask } = await newRedis();
    await redis.send(ALL_KEYS);
    const original = await describeAll(ask);
    const { send, takeJournal } = newSession();
    for (const { key, expiry } of original) {
      const [payload] = await redis.send([["DUMP", key]]);
      send("RESTORE", key, expiry === ":-1" ? 0 : expiry.slice(1), bulkOf(payload), "ABSTTL");
    }
    expect(await describeAll(send)).toEqual(original);

    await ask("FLUSHALL");
    await redis.send(commandsOf(takeJournal()));
    expect(await describeAll(ask)).toEqual(original);
  });

  test("Redis's dump.rdb loads here, and ours loads there", async () => {
    const { redis, ask } = await newRedis();
    await redis.send([...ALL_KEYS, ["FUNCTION", "LOAD", LIBRARY], ["SAVE"]]);
    const original = await describeAll(ask);
    const path = `${JSON.parse(await ask("CONFIG", "GET", "dir"))[1]}/dump.rdb`;
    const { send, lane } = newSession();
    expect(new RdbLoader(lane).feed(readFileSync(path)).keyCount).toBe(KEYS.length);
    expect(await describeAll(send)).toEqual(original);

    await redis.send([["FLUSHALL"], ["FUNCTION", "FLUSH"]]);
    writeFileSync(path, fileOf(lane, 10));
    expect(await ask("DEBUG", "RELOAD", "NOSAVE")).toBe("+OK");
    expect(await describeAll(ask)).toEqual(original);
    expect(await ask("FCALL", "answer", "0")).toBe(":42");
  });

  test("the journal of work on consumer groups gives Redis the same groups", async () => {
    const { redis, ask } = await newRedis();
    const { send, takeJournal } = newSession();
    for (const words of SMALL_KEYS) send(...words);
    send("XREADGROUP GROUP g c STREAMS stream 0");
    send("XAUTOCLAIM stream g e 0 0 COUNT 2");
    send("XREADGROUP GROUP g idle NOACK STREAMS stream >");
    await redis.send(commandsOf(takeJournal()));
    const groups = async (read) => (await describeKey(read, "stream")).content.replace(/"seen-time", :\d+/g, "");
    expect(await groups(ask)).toBe(await groups(send));
  });

  test("approximate trims remove the same entries as Redis's, whatever the entries' sizes", async () => {
    const { redis } = await newRedis();
    const random = seededRandom(1);
    const below = (limit) => Math.floor(random() * limit);
    const commands = Array.from({ length: 4000 }, (_, n) => {
      if (n % 200 === 199) return ["XTRIM", "s", ...(below(2) ? ["MINID", "~", `${n - 99}`] : ["MAXLEN", "~", "99"])];
      if (below(10) === 0) return ["XDEL", "s", `${Math.max(n - below(50), 0)}`];
      return ["XADD", "s", `${n + 1}`, below(5) ? "f" : "other", below(2) ? "v".repeat(below(150)) : `${below(1e6)}`];
    });
    const { send } = newSession();
    expect(commands.map((words) => send(...words))).toEqual((await redis.send(commands)).map(shown));
  });
});

function commandsOf(resp) {
  const commands = [];
  for (let at = 0; at < resp.length; ) {
    const end = resp.indexOf("\n", at) + 1;
    const length = resp[at] === "*" ? -2 : Number(resp.slice(at + 1, end));
    if (length < 0) commands.push([]);
    else commands.at(-1).push(resp.slice(end, end + length));
    at = end + length + 2;
  }
  return commands;
}
