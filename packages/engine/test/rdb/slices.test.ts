import { expect, test } from "vitest";
import { checkSnapshotEnd, loadSnapshotChunk } from "../../src/data/rdb/loaders.js";
import { startSnapshot } from "../../src/data/rdb/snapshot.js";
import { newSession } from "../support/harness.js";
import { chunksOf } from "./samples.js";

const COUNT = 20_000;
const TEXT = "string.rep('x', 30) .. i";
const forEach = (call) => `for i = 1, ${COUNT} do redis.call(${call}) end`;

/** For each kind of large key, a script that makes it and one that changes it all over. */
const LARGE = {
  hash: [forEach(`'HSET', 'k', i, ${TEXT}`), "redis.call('HSET', 'k', n * 997, 'new') redis.call('HDEL', 'k', n * 13)"],
  set: [forEach(`'SADD', 'k', ${TEXT}`), "redis.call('SPOP', 'k', 50) redis.call('SADD', 'k', n)"],
  zset: [forEach(`'ZADD', 'k', i, ${TEXT}`), "redis.call('ZPOPMIN', 'k', 50) redis.call('ZADD', 'k', n, n)"],
  list: [forEach(`'RPUSH', 'k', ${TEXT}`), "redis.call('LSET', 'k', -n * 97, 'new') redis.call('LPOP', 'k', 500)"],
  stream: [
    `${forEach(`'XADD', 'k', i, 'f', ${TEXT}`)} redis.call('XGROUP', 'CREATE', 'k', 'g', 0)
      redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'COUNT', 500, 'STREAMS', 'k', '>')`,
    `redis.call('XDEL', 'k', ${COUNT} - n) redis.call('XADD', 'k', '*', 'f', n) redis.call('XACK', 'k', 'g', n)`,
  ],
  document: [
    `redis.call('JSON.SET', 'k', '$', '{"object":{},"array":[]}')
      ${forEach(`'JSON.SET', 'k', '$.object.m' .. i, cjson.encode({ ${TEXT} })`)} ${forEach("'JSON.ARRAPPEND', 'k', '$.array', i")}`,
    `redis.call('JSON.ARRPOP', 'k', '$.array', 0) redis.call('JSON.ARRAPPEND', 'k', '$.object.m' .. (${COUNT} - n), n)
      for i = 1, 3000 do redis.call('JSON.DEL', 'k', '$.object.m' .. (n * 3000 + i - 3000)) end`,
  ],
  string: ["redis.call('SET', 'k', string.rep('x', 2^21))", "redis.call('SET', 'k', n)"],
  bitmap: [
    "redis.call('SETBIT', 'k', 2^23, 1)",
    "redis.call('SETRANGE', 'k', 2^20 - n * 65000, string.rep('y', 2000))",
  ],
  "long field": ["redis.call('HSET', 'k', 'f', string.rep('x', 2^20))", "redis.call('HSET', 'k', 'f', n)"],
};

const DEBUGGABLE = { settings: { "enable-debug-command": "yes" } };
/** The digest covers neither a stream's pending entries nor what a document holds. */
const contentOf = ({ send }) => [send("DEBUG DIGEST"), send("XPENDING k g"), send("JSON.GET k")];

test.each(Object.entries(LARGE))(
  "a large %s is saved in slices, as it was, while it is written",
  (_, [fill, change]) => {
    const source = newSession(DEBUGGABLE);
    expect(source.send("EVAL", fill, 0)).toBe("nil");
    source.send("MSET a 1 z 2");
    const before = contentOf(source);
    const snapshot = startSnapshot(source.lane, { rdbVersion: 11 });
    const copy = newSession(DEBUGGABLE);
    const lengths = [];
    for (let n = 1; ; n++) {
      expect(source.send("EVAL", `local n = ${n % 16} + 1 ${change} redis.call('INCR', 'a')`, 0)).toBe("nil");
      const chunk = snapshot.next();
      if (chunk === undefined) break;
      lengths.push(chunk.length);
      loadSnapshotChunk(copy.lane, chunk);
    }
    checkSnapshotEnd(copy.lane);
    expect(contentOf(copy)).toEqual(before);
    expect(contentOf(source)).not.toEqual(before);
    expect(lengths.length).toBeGreaterThan(5);
    expect(Math.max(...lengths)).toBeLessThan(200 * 1024);
  },
);

test("writers are held while too much waits to be taken, and let go when it is taken or given up", () => {
  for (const end of [chunksOf, (snapshot) => snapshot.cancel()]) {
    const { send, lane } = newSession();
    const setAll = () => send("EVAL", "for i = 1, 100 do redis.call('SET', i, string.rep('x', 20000)) end", 0);
    setAll();
    const held = [];
    const backpressure = { bytesMax: 2 ** 20, setHeld: (isHeld) => held.push(isHeld) };
    const snapshot = startSnapshot(lane, { rdbVersion: 11, backpressure });
    setAll();
    expect(held).toEqual([true]);
    end(snapshot);
    expect(held).toEqual([true, false]);
  }
});
