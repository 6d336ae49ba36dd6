import { describe, expect, test } from "vitest";
import { fakeProbe, START_MS } from "../support/harness.js";
import { counted, found, infoField, sessionAfter, times } from "./support.js";

const CREATE = "FT.CREATE idx SCHEMA text TEXT";
const OOM = "-OOM command not allowed when used memory > 'maxmemory'.";

/** Its words are found in no other key, so it takes far more room in an index than as a hash. */
const writeOf = (n, wordCount = 20) => `HSET k${n} text "${times(wordCount, (at) => `w${n}x${at}`).join(" ")}"`;

describe("maxmemory", () => {
  test("an index counts as used memory until it is dropped", () => {
    const { send } = sessionAfter(times(10, (n) => writeOf(n)));
    const bytes = infoField(send, "used_memory");
    send(CREATE);
    counted(send, "*");
    const indexBytes = infoField(send, "search_used_memory_indexes");
    expect(indexBytes).toBeGreaterThan(20_000);
    expect(infoField(send, "used_memory")).toBe(bytes + indexBytes);
    send("FT.DROPINDEX idx");
    expect(infoField(send, "used_memory")).toBe(bytes);
  });

  test("writes are refused once the index has filled it, even if nobody searches", () => {
    const { send } = sessionAfter([CREATE, "CONFIG SET maxmemory 300kb"]);
    const keptCount = times(100, (n) => send(writeOf(n))).indexOf(OOM);
    expect(keptCount).toBeGreaterThan(20);
    expect(counted(send, "*")).toBe(keptCount);
    expect(infoField(send, "used_memory")).toBeLessThan(310 * 1024);
  });

  test("above it, an index can be searched and dropped, but not created or altered", () => {
    const { send } = sessionAfter([CREATE, writeOf(0), "CONFIG SET maxmemory 1"]);
    expect([send("FT.CREATE other SCHEMA n TAG"), send("FT.ALTER idx SCHEMA ADD n TAG")]).toEqual([OOM, OOM]);
    expect([counted(send, "*"), send("FT.DROPINDEX idx")]).toEqual([1, "+OK"]);
  });

  test.each([
    ["before", 0],
    ["after", 100],
  ])("eviction makes just enough room for an index made %s its keys, and evicted keys are not found", (_, place) => {
    const { send } = sessionAfter([
      "CONFIG SET maxmemory 300kb maxmemory-policy allkeys-lru maxmemory-eviction-tenacity 100",
      ...times(100, (n) => writeOf(n)).toSpliced(place, 0, CREATE),
      "FT.SEARCH idx *",
    ]);
    const keys = found(send, "*");
    expect(keys).toEqual(JSON.parse(send("KEYS *")).sort());
    expect(infoField(send, "used_memory") / 1024).toSatisfy((kib) => kib > 280 && kib <= 300);
  });

  test("a search does not count as a use of the keys that it returns", () => {
    const { send, advanceMs } = sessionAfter([CREATE, writeOf(0)]);
    advanceMs(9000);
    expect([send("FT.SEARCH idx *"), send("OBJECT IDLETIME k0")]).toEqual([expect.stringContaining("w0x0"), ":9"]);
  });

  test("an index gives back the room of its keys once they have all gone", () => {
    const { send } = sessionAfter([CREATE, ...times(1000, (n) => writeOf(n, 1)), "FT.SEARCH idx *"]);
    send("DEL", ...times(1000, (n) => `k${n}`));
    counted(send, "*");
    expect(infoField(send, "search_used_memory_indexes")).toBeLessThan(10_000);
  });
});

describe("an index that does not fit in the heap", () => {
  const NO_ROOM = "-OOM The index does not fit in memory. Delete keys, drop an index or raise the heap limit";

  /** The index would take 3 MiB, of a heap of 2. */
  function overfull() {
    const time = { ms: 0 };
    const host = { memory: fakeProbe(2 * 2 ** 20), clock: { monotonicMs: () => time.ms, unixMs: () => START_MS } };
    const session = sessionAfter([...times(20, (n) => writeOf(n, 500)), `${CREATE} tag TAG`], { host });
    expect(counted(session.send, "*")).toBe(NO_ROOM);
    return { ...session, time };
  }

  test("gives no part of an answer, and deletes no part of its keys", () => {
    const { send } = overfull();
    for (const line of ["FT.AGGREGATE idx *", "FT.TAGVALS idx tag", "FT.DROPINDEX idx DD"])
      expect(send(line)).toBe(NO_ROOM);
    expect([send("DBSIZE"), send("FT.DROPINDEX idx")]).toEqual([":20", "+OK"]);
  });

  test("says so in FT.INFO, and leaves the room to other writes", () => {
    const { send } = overfull();
    expect(send("FT.INFO idx")).toContain('+background indexing status, "OOM failure"');
    expect(send("SET", "other", "x".repeat(500_000))).toBe("+OK");
  });

  test("is built once enough keys have been deleted, with the writes that it has missed", () => {
    const { send } = overfull();
    send("HSET new text missed");
    send("DEL", ...times(18, (n) => `k${n}`));
    expect([found(send, "*"), found(send, "missed")]).toEqual([["k18", "k19", "new"], ["new"]]);
  });

  test("is tried again after five seconds, even if no memory has been freed", () => {
    const { send, time } = overfull();
    send("SET", "other", "x".repeat(200_000));
    for (let n = 0; n < 20; n++) send(writeOf(n, 1));
    expect(counted(send, "*")).toBe(NO_ROOM);
    time.ms += 5001;
    expect(counted(send, "*")).toBe(20);
  });
});

test("writes are refused before an index outgrows the heap, so it goes on answering", () => {
  const { send, advanceMs } = sessionAfter([CREATE], { host: { memory: fakeProbe(16 * 2 ** 20) } });
  const replies = times(100, (n) => {
    advanceMs(0);
    return send(writeOf(n, 400));
  });
  expect(replies.at(-1)).toMatch(/^-OOM .* heap limit/);
  expect(counted(send, "*")).toBe(replies.filter((reply) => reply === ":1").length);
});
