import { expect, test } from "vitest";
import { RdbError } from "../../src/data/codec/format.js";
import { RdbLoader } from "../../src/data/rdb/loaders.js";
import { dumpValue, makePayload } from "../../src/data/rdb/payload.js";
import { fakeProbe, newSession, START_MS, seededRandom } from "../support/harness.js";
import { describeKey, fileOf, SMALL_KEYS } from "./samples.js";

const sealed = (data) => makePayload(11, (output) => output.text(data));
const HELLO = sealed("\x00\x05hello");

const byte = (value) => String.fromCharCode(value);
const blob = (bytes) => byte(bytes.length) + bytes;
const ZIPLIST = blob("\x16\0\0\0\x12\0\0\0\x04\0\0\x01a\x03\xf2\x02\x01b\x03\xfe\xff\xff");
const LISTPACK = blob("\x12\0\0\0\x04\0\x81a\x02\x01\x01\x81b\x02\xdf\xff\x02\xff");
const PAIRS = '["a", "1", "b", "-1"]';
const RANKED = '["b", "-1", "a", "1"]';

/** Forms that Onelane never writes: the data, a command that reads the key, and its reply. */
const FOREIGN_FORMS = {
  "compressed string": ["\x00\xc3\x06\x0c\x01ab\xe0\x01\x01", "GET k", '"abababababab"'],
  "ziplist list": [`\x0a${ZIPLIST}`, "LRANGE k 0 -1", PAIRS],
  "ziplist hash": [`\x0d${ZIPLIST}`, "HGETALL k", PAIRS],
  "ziplist sorted set": [`\x0c${ZIPLIST}`, "ZRANGE k 0 -1 WITHSCORES", RANKED],
  "list of ziplists": [`\x0e\x02${ZIPLIST}${ZIPLIST}`, "LRANGE k 4 -1", PAIRS],
  "list of listpacks and plain nodes": [`\x12\x02\x01\x01x\x02${LISTPACK}`, "LRANGE k 0 1", '["x", "a"]'],
  "listpack set": [`\x14${LISTPACK}`, "SMEMBERS k", PAIRS],
  "listpack hash": [`\x10${LISTPACK}`, "HGETALL k", PAIRS],
  "listpack sorted set": [`\x11${LISTPACK}`, "ZRANGE k 0 -1 WITHSCORES", RANKED],
  zipmap: [`\x09${blob("\x02\x01a\x01\x021__\x01b\x02\0-1\xff")}`, "HGETALL k", PAIRS],
  intset: [`\x0b${blob("\x02\0\0\0\x02\0\0\0\xff\xff\x05\0")}`, "SMEMBERS k", '["-1", "5"]'],
  "sorted set with scores in text": ["\x03\x02\x01a\x031.5\x01b\xfe", "ZMSCORE k a b", '["1.5", "inf"]'],
  "hash of a Redis 7.4 pre-release": [
    "\x16\x02\x81\0\0\x03\xa3\x52\x94\x40\0\x01a\x011\0\x01b\x012",
    "HPEXPIRETIME k FIELDS 2 a b",
    "[:4000000000000, :-1]",
  ],
  "Redis 5 stream": ["\x0f\x00\x00\x07\x00\x01\x01g\x07\x00\x00\x00", "XADD k 7-* f v", '"7-1"'],
};

test("DUMP gives the bytes that Redis 7.0 gives", () => {
  const { send } = newSession();
  send("SET k 10");
  expect(send("DUMP k")).toBe(String.raw`"\x00\xc0\x0a\x0a\x00n\x9fWE\x0e\xaec\xbb"`);
  expect(send("DUMP none")).toBe("nil");
});

test.each(Object.entries(FOREIGN_FORMS))("RESTORE reads the form: %s", (_, [data, read, reply]) => {
  const { send } = newSession();
  expect(send("RESTORE", "k", 0, sealed(data))).toBe("+OK");
  expect(send(read)).toBe(reply);
});

test("RESTORE replaces a key only when told to, and journals an absolute time", () => {
  const { send, journal } = newSession();
  send("SET k old");
  expect(send("RESTORE", "k", 0, HELLO)).toBe("-BUSYKEY Target key name already exists.");
  expect(send("RESTORE", "k", 500, HELLO, "REPLACE")).toBe("+OK");
  expect([send("GET k"), send("PTTL k")]).toEqual(['"hello"', ":500"]);
  expect(send("RESTORE", "k", 1, HELLO, "REPLACE", "ABSTTL")).toBe("+OK");
  expect(journal().slice(1)).toEqual([expect.stringMatching(`^RESTORE k ${START_MS + 500} .* ABSTTL$`), "DEL k"]);
});

test("RESTORE sets the measure of use that the eviction policy goes by", () => {
  const { send } = newSession();
  send("RESTORE", "idle", 0, HELLO, "IDLETIME", 1000);
  expect(send("OBJECT IDLETIME idle")).toBe(":1000");
  send("CONFIG SET maxmemory-policy allkeys-lfu");
  send("RESTORE", "used", 0, HELLO, "FREQ", 100);
  expect(send("OBJECT FREQ used")).toBe(":100");
  expect(send("RESTORE", "k", 0, HELLO, "FREQ", 1, "IDLETIME", 1)).toBe("-ERR syntax error");
});

test.each([HELLO.replace("hello", "jello"), "short"])("RESTORE refuses a wrong checksum (%#)", (payload) => {
  expect(newSession().send("RESTORE", "k", 0, payload)).toBe("-ERR DUMP payload version or checksum are wrong");
});

test.each(
  Object.entries({
    "an empty list": "\x01\x00",
    "a repeated member": "\x02\x02\x011\xc0\x01",
    "a repeated field": "\x04\x02\x01f\x01v\x01f\x01w",
    "a score that is not a number": "\x05\x01\x01m\0\0\0\0\0\0\xf8\x7f",
    "a count that no data bears out": `\x01\x81${"\x7f".repeat(8)}\x01a`,
    "a compressed string that claims 500 MB": "\x00\xc3\x02\x80\x1e\0\0\0\x00a",
    "a stream whose length is not that of its entries": "\x0f\x00\x01\x07\x00\x00",
    "a pending entry without a consumer": `\x0f\0\0\x07\0\x01\x01g\x07\0\x01${"\0".repeat(24)}\x01\0`,
  }),
)("RESTORE refuses %s, and keeps the old value", (_, data) => {
  const { send } = newSession();
  send("SET k old");
  expect(send("RESTORE", "k", 0, sealed(data), "REPLACE")).toBe("-ERR Bad data format");
  expect(send("GET k")).toBe('"old"');
});

test("RESTORE answers OOM when a compressed value would not fit in the heap", () => {
  const memory = fakeProbe(2 ** 24);
  const { send } = newSession({ host: { memory } });
  const repeats = 200_000;
  const payload = makePayload(11, (output) => {
    output.text("\x00\xc3");
    output.length(2 + 3 * repeats);
    output.length(1 + 264 * repeats);
    output.text(`\x00a${"\xe0\xff\x00".repeat(repeats)}`);
  });
  expect(send("RESTORE", "k", 0, payload)).toMatch(/^-OOM/);
});

const SEED = Number(process.env.ONELANE_SEED ?? 1);
const ROUNDS = 5000 * Number(process.env.ONELANE_RUNS ?? 1);
const TELLING_BYTES = [0, 1, 0x3f, 0x40, 0x7f, 0x80, 0x81, 0xc3, 0xf0, 0xf4, 0xfe, 0xff];

function damaged(data, random) {
  const below = (limit) => Math.floor(random() * limit);
  let text = data;
  for (let faults = 1 + below(3); faults > 0; faults--) {
    const at = below(text.length);
    const from = below(text.length);
    const near = byte((text.charCodeAt(at) + below(3) - 1) & 255);
    const filling = [byte(below(256)), byte(TELLING_BYTES[below(12)]), near, text.slice(from, from + below(20))][
      below(4)
    ];
    text = text.slice(0, at) + filling + text.slice(at + (below(4) === 0 ? below(20) : filling.length));
  }
  return text;
}

function withSmallKeys() {
  const session = newSession();
  for (const words of SMALL_KEYS) session.send(...words);
  return session;
}

test(`a damaged payload is refused, or gives a value that works and can be saved again (seed ${SEED})`, async () => {
  const { table } = withSmallKeys().lane.keyspace.databases[0];
  const own = Array.from({ length: table.size }, (_, row) => dumpValue(table.valueAt(row), 11).slice(0, -10));
  const streams = own.filter((data) => data[0] === "\x15");
  const samples = [...own, ...Array(8).fill(streams).flat(), ...Object.values(FOREIGN_FORMS).map(([data]) => data)];
  const random = seededRandom(SEED);
  const { send, lane } = newSession();
  const replies = new Set();
  for (let round = 0; round < ROUNDS; round++) {
    const reply = send("RESTORE", "k", 0, sealed(damaged(samples[round % samples.length], random)), "REPLACE");
    replies.add(reply.split(":")[0]);
    if (reply !== "+OK") continue;
    await describeKey(send, "k");
    for (const line of ["XADD k * f v", "XAUTOCLAIM k g c 0 0", "XREADGROUP GROUP g c STREAMS k >"]) send(line);
    expect(send("RESTORE", "k", 0, dumpValue(lane.keyspace.databases[0].get("k"), 11), "REPLACE")).toBe("+OK");
  }
  expect([...replies].sort()).toEqual(["+OK", "-ERR Bad data format"]);
}, 120_000);

test(`a damaged file is refused with its offset (seed ${SEED})`, () => {
  const file = fileOf(withSmallKeys().lane, 11, { ctime: "1" }).toString("latin1");
  const random = seededRandom(SEED);
  const { lane } = newSession();
  for (let round = 0; round < ROUNDS / 5; round++) {
    const text = damaged(file, random);
    if (text.startsWith(file)) continue;
    lane.keyspace.flush(lane.keyspace.databases);
    const loader = new RdbLoader(lane);
    const bytes = Buffer.from(text, "latin1");
    const cut = Math.floor(random() * bytes.length);
    try {
      loader.feed(bytes.subarray(0, cut));
      loader.feed(bytes.subarray(cut));
      // Only damage that says "this file has no checksum" can go unnoticed.
      const { version, bytes: size } = loader.finish();
      expect(version < 5 || text.slice(size - 8, size) === "\0".repeat(8)).toBe(true);
    } catch (error) {
      if (!(error instanceof RdbError && /at byte \d+/.test(error.message))) throw error;
    }
  }
}, 120_000);
