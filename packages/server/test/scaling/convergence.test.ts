import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { READ_WHOLE } from "../../../engine/test/generator/contents.js";
import { requestsOf, runs, SEED, sequenceAround, sequences } from "../../../engine/test/generator/sequences.js";
import { DATABASES } from "../../../engine/test/generator/words.js";
import { hasProgram, launch, temporaryDir } from "../support/server.js";
import { encode } from "../support/wire.js";
import { caughtUp, fullSyncsOf, REDIS, startNode, startRelay } from "./support.js";

/** Keys that expire sooner could go between two readings. */
const LASTING_MS = 600_000;

/**
 * Redis passes these on as they came, though their results hang on its last digits or its internal order. And Redis 7.0
 * does not pass on a BITFIELD whose writes all overflow, though it has created or lengthened the key.
 */
const isSpecified = (words) =>
  !/STOREDIST|BYLEX|GEOSEARCHSTORE.*COUNT|GEORADIUS.*COUNT|SORT.*,BY,|BITFIELD.*,FAIL/is.test(words.join());

/** Redis 7.0 lacks JSON, search, times for fields, idempotent IDs and NACKs. Any of these can make it sync again. */
const NEWER_WORD = /^(?:(?:json|ft)\..*|xnack|h[gs]etex|hp?expire(?:at)?|idmp(?:auto)?|xcfgset|xidmprecord)$/i;
const suitsOldRedis = (words) => !words.some((word) => NEWER_WORD.test(word));

/** Deletes the keys that Redis 7.0 could not load, by the version near the end of their payloads. */
const DELETE_NEWER_KEYS = `
  for _, db in ipairs(ARGV) do
    redis.call('SELECT', db)
    for _, key in ipairs(redis.call('KEYS', '*')) do
      local payload = redis.call('DUMP', key)
      if payload and (payload:byte(-10) > 11 or redis.call('TYPE', key).ok == 'ReJSON-RL') then redis.call('DEL', key) end
    end
  end`;

/** Redis 7.0 prints scores with more digits, and knows less of a stream's readers. */
async function readKey(wire, key) {
  const type = (await wire.send("TYPE", key)).slice(1);
  if (type === "stream") {
    const groups = [
      ...(await wire.send("XINFO", "GROUPS", key)).matchAll(/"name", (".*?").*?"last-delivered-id", "(.*?)"/g),
    ];
    const pending = [];
    for (const [, name, id] of groups) pending.push(name, id, await wire.send("XPENDING", key, JSON.parse(name)));
    return [await wire.send("XRANGE", key, "-", "+"), pending];
  }
  if (type === "set") return wire.send("SORT_RO", key, "ALPHA").then((text) => text.slice(1, -1).split(", ").sort());
  const text = await wire.send(...READ_WHOLE[type](key));
  if (type === "hash") return text.match(/"(?:[^"\\]|\\.)*", "(?:[^"\\]|\\.)*"/g).sort();
  return type === "zset" ? text.replace(/"(-?\d[\d.e+-]*)"/g, (_, score) => Number(score)) : text;
}

async function contentsOf(node, fromMs) {
  const wire = await node.connect();
  const contents = {};
  for (const db of DATABASES) {
    await wire.send("SELECT", db);
    await node.client.select(db);
    for (const key of (await node.client.keysBuffer("*")).map((name) => name.toString("latin1"))) {
      const expiry = (await wire.send("PEXPIRETIME", key)).slice(1);
      if (expiry === "-1" || Number(expiry) > fromMs) contents[`${db} ${key}`] = [expiry, await readKey(wire, key)];
    }
  }
  wire.close();
  return contents;
}

async function play(wire, requests) {
  wire.write(requests.map((words) => encode(...words)).join(""));
  for (const _request of requests) expect(await wire.read()).not.toBe("closed");
}

/** Returns the number of keys. */
async function expectSameContents(primary, replicas, label) {
  await caughtUp(primary, ...replicas);
  const fromMs = Date.now() + LASTING_MS;
  const expected = await contentsOf(primary, fromMs);
  for (const replica of replicas) expect(await contentsOf(replica, fromMs), label).toEqual(expected);
  return Object.keys(expected).length;
}

/** Random commands run on the primary. The replicas join after one round, and are cut off for another. */
async function expectConvergence(primary, replicas, seed, isSent = (_words) => true) {
  const relay = await startRelay(primary);
  const wire = await primary.connect();
  const rounds = fc.sample(sequences, runs(8, seed));
  let keyCount = 0;
  for (const [round, steps] of rounds.entries()) {
    if (round === 5) relay.cut();
    await play(wire, steps.flatMap(requestsOf).filter(isSent));
    relay.mend();
    if (round === 0) await Promise.all(replicas.map((replica) => replica.follow(relay)));
    keyCount += await expectSameContents(primary, replicas, `round ${round}`);
  }
  expect(keyCount).toBeGreaterThan(rounds.length);
  expect(await primary.info("sync_full")).toBe(`${replicas.length}`);
  expect(await primary.info("sync_partial_ok")).toBe(`${replicas.length}`);
  return relay;
}

describe.skipIf(!hasProgram("redis-server", "replication with Redis"))(`with Redis (ONELANE_SEED=${SEED})`, () => {
  test("Redis and Onelane replicas of Onelane converge across a dropped link", async () => {
    const nodes = [startNode(["--appendonly", "yes"]), startNode([], REDIS), startNode()];
    const [primary, ...replicas] = await Promise.all(nodes);
    const relay = await expectConvergence(primary, replicas, SEED, suitsOldRedis);

    // Now every command is sent. Redis comes back only when the data that it cannot hold has gone again.
    const [wire, [redis, onelane]] = [await primary.connect(), replicas];
    const groups = ["json", "hash", "stream"];
    for (const [round, group] of groups.entries()) {
      const [steps] = fc.sample(sequenceAround(group, 120), { seed: SEED, numRuns: 1 });
      relay.hold();
      if (round === 1) relay.drop();
      await play(wire, [...steps.flatMap(requestsOf), ["EVAL", DELETE_NEWER_KEYS, 0, ...DATABASES]]);
      relay.mend();
      await expectSameContents(primary, replicas, group);
    }
    expect([redis, onelane].map((replica) => fullSyncsOf(primary, replica))).toEqual([1 + groups.length, 1]);
  });

  test.each(["yes", "no"])("Onelane follows Redis with repl-diskless-sync %s", async (isDiskless) => {
    const [primary, replica] = await Promise.all([startNode(["--repl-diskless-sync", isDiskless], REDIS), startNode()]);
    await expectConvergence(primary, [replica], SEED + isDiskless.length, isSpecified);
  });

  test("redis-cli --rdb fetches a file that Redis loads", async () => {
    const [primary, dir] = [await startNode(), temporaryDir()];
    await primary.client.rpush("list", "a", "b");
    await promisify(execFile)("redis-cli", [
      "-h",
      "127.0.0.1",
      "-p",
      `${primary.port}`,
      "--rdb",
      join(dir, "dump.rdb"),
    ]);
    const redis = await (await launch([], { ...REDIS, dir })).connect();
    expect(await redis.send("LRANGE list 0 -1")).toBe('["a", "b"]');
  });
});
