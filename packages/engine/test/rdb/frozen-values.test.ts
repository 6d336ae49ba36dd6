import { expect, test } from "vitest";
import { checkSnapshotEnd, loadSnapshotChunk } from "../../src/data/rdb/loaders.js";
import { startSnapshot } from "../../src/data/rdb/snapshot.js";
import { SEED } from "../generator/sequences.js";
import { newSession, seededRandom } from "../support/harness.js";

const OPTIONS = { settings: { "enable-debug-command": "yes", atomic: "yes" } };
const COUNT = 3000;
const PADDING = "x".repeat(100);
const numbers = (count) => Array.from({ length: count }, (_, n) => n);

/** The digest leaves out what a document holds, and when a field expires. */
const contentsOf = ({ send }) => [
  send("DEBUG DIGEST"),
  send("JSON.GET json"),
  send("HPEXPIRETIME", "hash", "FIELDS", COUNT, ...numbers(COUNT)),
];

test(`large values are saved as they were, through rollbacks and after a cancelled snapshot (seed ${SEED})`, () => {
  const random = seededRandom(SEED);
  const below = (limit) => Math.floor(random() * limit);
  const source = newSession(OPTIONS);
  const { send } = source;
  send("JSON.SET json $ {}");
  send("SETBIT bits 4000000 1");
  for (const n of numbers(COUNT)) {
    send("HSETEX", "hash", "PX", 1e6 + n, "FIELDS", 1, n, PADDING);
    send("SADD", "set", PADDING + n);
    send("ZADD", "zset", n, PADDING + n);
    send("RPUSH", "list", PADDING + n);
    send("JSON.SET", "json", `$.m${n}`, `["${PADDING}"]`);
  }
  const changes = [
    (n) => ["HSET", "hash", n, "new"],
    (n) => ["HDEL", "hash", n],
    (n) => ["HPEXPIRE", "hash", 2e6, "FIELDS", 1, n],
    (n) => ["SREM", "set", PADDING + n],
    (n) => ["ZADD", "zset", -n, PADDING + n],
    (n) => ["LSET", "list", n >> 1, "new"],
    (n) => ["RPOP", "list", n % 20],
    (n) => ["SETRANGE", "bits", 150 * n, PADDING],
    (n) => ["JSON.DEL", "json", `$.m${n}`],
    (n) => ["JSON.ARRAPPEND", "json", `$.m${n}`, "2"],
  ];
  function transact(rollsBack) {
    send("MULTI");
    for (const change of changes) send(...change(below(COUNT)));
    if (rollsBack) send("SELECT -1");
    expect(send("EXEC").includes("rolled back")).toBe(rollsBack);
  }

  const cancelled = startSnapshot(source.lane, { rdbVersion: 12 });
  transact(false);
  cancelled.cancel();

  const before = contentsOf(source);
  const [snapshot, copy] = [startSnapshot(source.lane, { rdbVersion: 12 }), newSession(OPTIONS)];
  transact(true);
  send("DUMP json");
  let chunkCount = 0;
  for (let chunk = snapshot.next(); chunk !== undefined; chunk = snapshot.next(), chunkCount++) {
    loadSnapshotChunk(copy.lane, chunk);
    for (const rollsBack of [true, false]) transact(rollsBack);
  }
  checkSnapshotEnd(copy.lane);
  expect(chunkCount).toBeGreaterThan(12);
  expect(contentsOf(copy)).toEqual(before);
});
