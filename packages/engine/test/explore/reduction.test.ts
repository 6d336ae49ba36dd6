// The search leaves out orders that are like others. Here it is compared with one that makes every possible move.
import { expect, test } from "vitest";
import { planFor } from "../../src/api/explore/options.js";
import { acting } from "../../src/api/explore/world/actor.js";
import { loadClient } from "../../src/api/explore/world/given-client.js";
import { replaceGlobals } from "../../src/api/explore/world/globals.js";
import { Order } from "../../src/api/explore/world/order.js";
import { Servers } from "../../src/api/explore/world/servers.js";
import { seededRandom } from "../../src/base/structures/random.js";
import { step } from "../../src/testing.js";
import { run, sleep } from "./support.js";

const FIRST_SEED = Number(process.env.ONELANE_SEED ?? 1);
const SCALE = Number(process.env.ONELANE_RUNS ?? 1);
const PROGRAM_COUNT = 10 * SCALE;
/** A program with more orders than this is passed over. */
const FULL_ORDERS_MAX = 150 * SCALE;
/** The numbers of operations for each client. Only a long run has time for these. */
const LONG_PROGRAMS = [
  [3, 2],
  [2, 1, 1],
];

const COPY = "return redis.call('SET', ARGV[1], redis.call('GET', ARGV[2]) or 'none')";

/** Each takes a connection, two keys, the client's index, and what the clients share outside Redis. */
const OPERATIONS = {
  get: (redis, key) => redis.get(key),
  set: (redis, key, _other, index) => redis.set(key, index),
  setnx: (redis, key, _other, index) => redis.setnx(key, index),
  append: (redis, key, _other, index) => redis.append(key, index),
  del: (redis, key) => redis.del(key),
  expiring: (redis, key, _other, index) => redis.set(key, index, "PX", 10),
  pttl: (redis, key) => redis.pttl(key),
  dbsize: (redis) => redis.dbsize(),
  script: (redis, key, other) => redis.eval(COPY, 0, key, other),
  watch: (redis, key, other, index) => redis.watch(key).then(() => redis.multi().set(other, index).exec()),
  pipeline: (redis, key, other) => Promise.all([redis.get(key), redis.append(other, "p")]),
  branch: async (redis, key, other) => (await redis.exists(key)) && redis.append(other, "b"),
  push: (redis, _key, _other, index) => redis.rpush("list", index),
  pop: (redis) => redis.blpop("list", 1),
  publish: (redis, _key, _other, index) => redis.publish("channel", index),
  subscribe: (redis, _key, _other, index, { heard }) =>
    redis
      .duplicate()
      .on("message", (_channel, text) => heard[index].push(text))
      .subscribe("channel"),
  sleep: (_redis, key) => sleep(key === "a" ? 4 : 20),
  now: (_redis, _key, _other, _index, { startMs }) => Date.now() - startMs,
  timeOut: (redis, key) => Promise.race([redis.get(key), sleep(3, "late")]),
  step: (_redis, _key, _other, index, shared) => step(() => shared.table.push(index)),
  variable: (_redis, _key, _other, index, shared) => shared.variable.push(index),
};

function generate(seed) {
  const random = seededRandom(seed);
  const pick = (items) => items[Math.floor(random() * items.length)];
  // A few kinds of operation for each program, so that its clients meet.
  const names = Array.from({ length: 3 }, () => pick(Object.keys(OPERATIONS)));
  const lengths = pick([[1, 2], [2, 2], [2, 1], [1, 1, 1], [1, 3], [1, 1], ...(SCALE > 30 ? LONG_PROGRAMS : [])]);
  const clients = lengths.map((length) =>
    Array.from({ length }, () => [pick(names), pick(["a", "b"]), pick(["a", "b"])]),
  );
  const mishaps = pick([{}, {}, {}, { crashes: true }, { passTime: true }, { loseReplies: true }]);
  return {
    clients,
    mishaps,
    sharesClient: random() < 0.15,
    sharesMemory: clients.flat().some(([name]) => name === "variable"),
  };
}

function optionsFor({ clients, mishaps, sharesClient }, outcomes) {
  let shared = null;
  return {
    ...mishaps,
    setup(redis) {
      shared = { redis, startMs: Date.now(), table: [], variable: [], heard: clients.map(() => []) };
    },
    clients: clients.map((operations) => async (given, index) => {
      const [redis, results] = [sharesClient ? shared.redis : given, []];
      for (const [name, key, other] of operations)
        results.push(await OPERATIONS[name](redis, key, other, index, shared));
      return results;
    }),
    async check(redis, results, { crashed }) {
      const { table, variable, heard } = shared;
      const data = [await redis.mget("a", "b"), await redis.lrange("list", 0, -1)];
      outcomes.add(JSON.stringify([results, crashed, data, table, variable, heard]));
    },
  };
}

/** Returns false if the program has too many orders. */
async function tryEveryMove(options) {
  const plan = planFor(options);
  const stage = {
    servers: new Servers(undefined),
    startMs: 0,
    newClient: await loadClient(),
    isMisplaced: () => false,
  };
  const restore = replaceGlobals(0);
  const prefixes = [[]];
  try {
    for (let count = 0; prefixes.length > 0 && count < FULL_ORDERS_MAX; count++) {
      const [prefix, order] = [prefixes.pop(), new Order(plan, stage)];
      const judge = () => order.check((redis) => options.check(redis, order.results, order));
      expect(await order.run((moves, { length }) => moves[prefix[length] ?? 0], judge)).toBe(undefined);
      for (const [at, { moves }] of order.steps.entries()) {
        const before = Array.from({ length: at }, (_, position) => prefix[position] ?? 0);
        for (let choice = 1; at >= prefix.length && choice < moves.length; choice++) prefixes.push([...before, choice]);
      }
    }
  } finally {
    restore();
    acting.disable();
  }
  return prefixes.length === 0;
}

test("the reduced search reaches exactly the outcomes of the full one", { timeout: 0 }, async () => {
  let compared = 0;
  for (let seed = FIRST_SEED; seed < FIRST_SEED + PROGRAM_COUNT; seed++) {
    const program = generate(seed);
    const [full, reduced] = [new Set(), new Set()];
    if (!(await tryEveryMove(optionsFor(program, full)))) continue;
    const { coverage } = await run({
      ...optionsFor(program, reduced),
      sharesMemory: program.sharesMemory,
      ordersMax: Infinity,
    });
    const context = `ONELANE_SEED=${seed}: ${JSON.stringify(program)}`;
    expect.soft([...reduced].sort(), context).toEqual([...full].sort());
    expect.soft(coverage, context).toBe(program.sharesMemory ? "all" : "keys");
    compared++;
  }
  expect(compared).toBeGreaterThan(PROGRAM_COUNT / 4);
});
