import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { beside, DEFAULTS, elapsedMs, IN_MEMORY, logged, oneAfterTheOther, until } from "../servers.mjs";
import { LARGE_SOURCE, STOCK } from "./scripts.mjs";

const MILLION = 1_000_000;
const SET_KEY = "redis.call('SET', 'key:' .. (100000000000 + i), string.rep('v', 20) .. (100000000000 + i))";
const RANDOM_SETS = "-P 16 -r 2000000000 -d 32 -t set";

const ms = (name) => ({ name, unit: "ms", isCost: true });

async function expectReply(pending, expected) {
  const reply = await pending;
  if (reply !== expected) throw new Error(`Expected ${expected}, and got ${reply}`);
}

const p99 = (command) => async (server) => {
  await server.load("-n 200000 -P 16 -r 100000 -t set");
  return (await server.load(`-n 100000 -r 100000 -t ${command}`)).p99Ms;
};

let scriptsMade = 0;

/** Scripts that differ only in their constants share compiled code, so each of these starts with other instructions. */
function unseen(source) {
  const values = Array.from((scriptsMade++).toString(3).padStart(9, "0"), (digit) => ["nil", "true", "false"][digit]);
  return `local a, b, c, d, e, f, g, h, i = ${values} ${source}`;
}

const firstRun =
  (source, count) =>
  async ({ client }) => {
    const totalMs = await elapsedMs(async () => {
      for (let i = 0; i < count; i++) await client.eval(unseen(source), 1, `new:${scriptsMade}`, 1);
    });
    return totalMs / count;
  };

async function growAndFlush(server) {
  const growing = await server.longestStallMs(() => server.load(`-n ${5 * MILLION} ${RANDOM_SETS}`));
  const density = (await server.client.dbsize()) / server.residentMib;
  return [growing, density, await server.longestStallMs(() => server.client.flushall("ASYNC").then(() => sleep(2000)))];
}

async function expireAtOnce(server) {
  const atMs = Date.now() + 10_000;
  await server.fill(MILLION, `redis.call('SET', 'key:' .. i, i, 'PXAT', ${atMs})`);
  await expectReply(server.client.dbsize(), MILLION);
  await sleep(atMs - Date.now() - 100);
  return [await server.longestStallMs(() => until(async () => (await server.client.dbsize()) === 0, "expiry"))];
}

const twentyMillion = (statement, count) => async (server) => {
  const loadMs = await elapsedMs(() => server.fill(20 * MILLION, statement));
  await expectReply(count(server.client), 20 * MILLION);
  return [loadMs, server.residentMib];
};

async function compact({ client }) {
  await client.bgrewriteaof();
  await until(
    async () => !/aof_rewrite_(in_progress|scheduled):1/.test(await client.info("persistence")),
    "compaction",
  );
}

const NO_AUTOMATIC_COMPACTION = [...logged("everysec"), "--auto-aof-rewrite-percentage", 0];

async function compactAndRestart(server) {
  await server.fill(MILLION, SET_KEY);
  const writing = server.load("-n 300000 -r 100000 -d 32 -t set");
  const stallMs = await server.longestStallMs(() => compact(server));
  await writing;
  await compact(server);
  const keys = await server.client.dbsize();
  await server.stop("SIGTERM");
  const restartMs = await elapsedMs(() => server.start());
  await expectReply(server.client.dbsize(), keys);
  return [stallMs, restartMs];
}

async function compactHugeKey(server) {
  await server.fill(2 * MILLION, "redis.call('HSET', 'huge', 'field:' .. i, 'value:' .. i)");
  return [await server.longestStallMs(() => compact(server))];
}

const peak = (name, flags, work) => ({
  rows: [{ name: `Peak memory ${name}`, unit: "MiB", isCost: true }],
  measure: oneAfterTheOther([...DEFAULTS, ...flags], async (server) => {
    await work(server);
    return [server.peakMib];
  }),
});

const SESSION =
  "'user', i, 'name', 'name-' .. i, 'role', 'member', 'seen', 1700000000 + i, 'cart', string.rep('c', 24)";

/** Sets random bytes under `keys` keys in turn, about 300 KB at a time. */
const setting =
  (count, keys, bytes) =>
  async ({ client }) => {
    const depth = Math.floor(300_000 / bytes);
    for (let i = 0; i < count; i += depth) {
      await Promise.all(
        Array.from({ length: depth }, (_, j) => client.set(`key:${(i + j) % keys}`, randomBytes(bytes))),
      );
    }
  };

export const scale = {
  title: "Latency, memory and scale",
  peer: "Redis",
  workloads: [
    { ...ms("p99 of GET"), measure: beside(IN_MEMORY, p99("get")) },
    { ...ms("p99 of SET"), measure: beside(IN_MEMORY, p99("set")) },
    { ...ms("First EVAL of a small script"), measure: beside(IN_MEMORY, firstRun(STOCK.source, 500)) },
    { ...ms("First EVAL of a 40 KB script"), measure: beside(IN_MEMORY, firstRun(LARGE_SOURCE, 50)) },
    {
      rows: [ms("SCRIPT LOAD of that on a fresh server")],
      measure: oneAfterTheOther(IN_MEMORY, async ({ client }) => [
        await elapsedMs(() => client.script("LOAD", LARGE_SOURCE)),
      ]),
    },
    peak("with 2M hashes of five fields", [], (server) =>
      server.fill(2 * MILLION, `redis.call('HSET', 'session:' .. i, ${SESSION})`),
    ),
    peak("overwriting 600 MB of 10 KB values", [], setting(180_000, 60_000, 10_000)),
    peak(
      "of a 256 MB cache of 100 KB values",
      ["--maxmemory", "256mb", "--maxmemory-policy", "allkeys-lru"],
      setting(12_000, Infinity, 100_000),
    ),
    {
      rows: [
        ms("Longest stall while growing to 5M keys"),
        { name: "Keys in a MiB, at 5M", unit: "" },
        ms("Longest stall in FLUSHALL ASYNC of those"),
      ],
      measure: oneAfterTheOther(IN_MEMORY, growAndFlush),
    },
    { rows: [ms("Longest stall while 1M keys expire at once")], measure: oneAfterTheOther(IN_MEMORY, expireAtOnce) },
    {
      rows: [ms("Longest stall while compacting 1M keys under writes"), ms("Restart with those")],
      measure: oneAfterTheOther(NO_AUTOMATIC_COMPACTION, compactAndRestart),
    },
    {
      rows: [ms("Longest stall while compacting one hash of 2M fields")],
      measure: oneAfterTheOther(NO_AUTOMATIC_COMPACTION, compactHugeKey),
    },
    {
      rows: [ms("Loading 20M keys"), { name: "Memory for those", unit: "MiB", isCost: true }],
      measure: oneAfterTheOther(
        IN_MEMORY,
        twentyMillion(SET_KEY, (client) => client.dbsize()),
      ),
    },
    {
      rows: [ms("Loading a set of 20M members"), { name: "Memory for that", unit: "MiB", isCost: true }],
      measure: oneAfterTheOther(
        IN_MEMORY,
        twentyMillion("redis.call('SADD', 'set', 'member:' .. i)", (client) => client.scard("set")),
      ),
    },
  ],
};
