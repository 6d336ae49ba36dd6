import assert from "node:assert/strict";
import { describe, expect, onTestFinished, test } from "vitest";
import { Engine } from "../../src/index.js";
import { Redis } from "../../src/ioredis.js";
import { reset } from "../../src/testing.js";
import { failureOf, run, sleep } from "../explore/support.js";
import { Host } from "../support/host.js";
import { times } from "./support.js";

const CREATE = ["FT.CREATE", "idx", "PREFIX", "1", "user:", "SCHEMA", "name", "TEXT"];
const FIND_ANN = ["FT.SEARCH", "idx", "ann", "NOCONTENT"];

describe("a session", () => {
  const keysIn = (reply) => reply.get("results").map((result) => result.get("id"));

  function indexed(engineOptions, sessionOptions) {
    const session = new Engine(engineOptions).session(sessionOptions);
    session.call(...CREATE);
    return session;
  }

  test("searches in UTF-8, and gets plain values", () => {
    const session = indexed();
    session.call("HSET", "user:é", "name", "Zoë");
    const [result] = session.call("FT.SEARCH", "idx", "ZOË").get("results");
    expect([result.get("id"), result.get("extra_attributes")]).toEqual(["user:é", new Map([["name", "Zoë"]])]);
    expect(() => session.call("FT.SEARCH", "other", "*")).toThrow("No such index other");
  });

  test("gets the whole answer at once, however many keys were there before the index", () => {
    const session = new Engine().session();
    times(300, (n) => session.call("HSET", `user:${n}`, "name", "ann"));
    session.call(...CREATE);
    expect(session.call(...FIND_ANN).get("total_results")).toBe(300);
  });

  test("stops finding a key when its engine's clock has passed the key's time", () => {
    let nowMs = 1000;
    const session = indexed({ now: () => nowMs });
    session.call("HSETEX", "user:1", "PX", 50, "FIELDS", 1, "name", "ann");
    expect(keysIn(session.call(...FIND_ANN))).toEqual(["user:1"]);
    nowMs += 51;
    expect(keysIn(session.call(...FIND_ANN))).toEqual([]);
  });

  test("finds a write inside its script, and not once that has been rolled back", () => {
    const session = indexed({}, { atomic: true });
    const script = "redis.call('HSET', KEYS[1], 'name', 'ann') error('found ' .. redis.call(unpack(ARGV))[2])";
    expect(() => session.eval(script, ["user:1"], FIND_ANN)).toThrow("found user:1");
    expect(keysIn(session.call(...FIND_ANN))).toEqual([]);
  });

  test("rolls a transaction back when a query in it fails", () => {
    const session = indexed({}, { atomic: true });
    const calls = [["HSET", "user:1", "name", "ann"], FIND_ANN];
    expect(() => session.transaction([...calls, ["FT.SEARCH", "idx", "("]])).toThrow("rolled back");
    expect(keysIn(session.call(...FIND_ANN))).toEqual([]);
    expect(keysIn(session.transaction(calls)[1])).toEqual(["user:1"]);
  });
});

function standIn() {
  const redis = new Redis({ protocol: 2 });
  onTestFinished(() => {
    redis.disconnect();
    reset();
  });
  return redis;
}

describe("a reset", () => {
  test("removes a stand-in's indexes and aliases, so that the next test can make them again", async () => {
    const redis = standIn();
    const define = () => Promise.all([redis.call(...CREATE), redis.call("FT.ALIASADD", "users", "idx")]);
    await define();
    await redis.hset("user:1", "name", "ann");
    reset();
    expect([await define(), await redis.call(...FIND_ANN)]).toEqual([["OK", "OK"], [0]]);
  });

  test("brings back the indexes and aliases of the starting data", () => {
    const host = new Host();
    for (const request of [CREATE, "FT.ALIASADD users idx", "HSET user:1 name ann"]) host.send(request);
    const baseline = host.core.testing.takeBaseline();
    const data = baseline.copyData();
    for (const line of ["FT.DROPINDEX idx DD", "FT.CREATE other SCHEMA n TAG", "HSET user:2 name ann"]) host.send(line);
    baseline.restore(data);
    expect([host.send("FT._LIST"), host.send("FT.SEARCH users ann NOCONTENT")]).toEqual(["[+idx]", '[:1, "user:1"]']);
  });
});

describe("the race finder", () => {
  const setup = (redis) => redis.call(...CREATE);
  const countAnns = async (redis) => {
    const reply = await redis.call(...FIND_ANN);
    return reply[reply.indexOf("total_results") + 1];
  };
  const addAnn = (redis, index) => redis.hset(`user:${index}`, "name", "ann");
  const check = async (redis) => assert.equal(await countAnns(redis), 1);

  test("sees that a search depends on a write to a key that it could match", async () => {
    const signUp = async (redis, index) => (await countAnns(redis)) === 0 && addAnn(redis, index);
    const { transcript } = await failureOf({ setup, clients: [signUp, signUp], check });
    expect(transcript.match(/FT\.SEARCH|HSET/g)).toEqual(["FT.SEARCH", "FT.SEARCH", "HSET", "HSET"]);
  });

  test("covers every order of a script that searches and then writes", async () => {
    const script = "if redis.call(unpack(ARGV))[1] == 0 then redis.call('HSET', KEYS[1], 'name', 'ann') end";
    const signUp = (redis, index) => redis.eval(script, 1, `user:${index}`, ...FIND_ANN);
    expect(await run({ setup, clients: [signUp, signUp], check })).toMatchObject({ coverage: "all" });
  });

  test("tries the same orders of writes and sleeps whether or not the keys are indexed", async () => {
    const clients = [addAnn, (redis, index) => sleep(5).then(() => addAnn(redis, index))];
    const { orders } = await run({ clients });
    expect(orders).toBeGreaterThan(1);
    expect(await run({ setup, clients })).toMatchObject({ orders, coverage: "all" });
  });

  test("lets a key expire for a client that polls a search", async () => {
    async function poller(redis) {
      await redis.multi().hset("user:1", "name", "ann").pexpire("user:1", 30).exec();
      while ((await countAnns(redis)) > 0) await sleep(20);
    }
    expect(await run({ setup, clients: [poller] })).toMatchObject({ coverage: "all" });
  });

  test("gives a stand-in its own indexes back afterwards", async () => {
    const redis = standIn();
    await setup(redis);
    await addAnn(redis, 7);
    await run({ setup: () => setup(redis), clients: [() => addAnn(redis, 1)] });
    expect(await redis.call(...FIND_ANN)).toEqual([1, "user:7"]);
  });
});
