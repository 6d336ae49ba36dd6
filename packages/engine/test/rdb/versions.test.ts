import { expect, test } from "vitest";
import { RdbLoader } from "../../src/data/rdb/loaders.js";
import { makePayload } from "../../src/data/rdb/payload.js";
import { startSnapshot } from "../../src/data/rdb/snapshot.js";
import { newSession } from "../support/harness.js";

const NO_CHECKSUM = "\0".repeat(8);
const STRING_KEY = "\0\x01k\x01v";
/** The ID of the module type of Bloom filters, as a length. */
const BLOOM_MODULE = "\x81\x30\x16\xe5\xa2\x89\xbe\xf8\x04";

function load(header, records) {
  const warnings = [];
  const session = newSession({ host: { log: (_, text) => warnings.push(text) } });
  const loader = new RdbLoader(session.lane);
  for (const byte of Buffer.from(`${header}${records}\xff${NO_CHECKSUM}`, "latin1")) loader.feed(Buffer.of(byte));
  loader.finish();
  return { ...session, warnings };
}

test.each(["REDIS0012", "REDIS0014", "REDIS0031", "VALKEY080", "VALKEY095"])(
  "a file of %s loads if its records are known",
  (header) => {
    const slotSizes = "\xf4\x05\x01\0";
    expect(load(header, slotSizes + STRING_KEY).send("GET k")).toBe('"v"');
  },
);

test.each([
  ["REDIS0014", "\x1c\x03odd", "its type is array"],
  ["REDIS0014", `\x07\x03odd${BLOOM_MODULE}`, "its type is MBbloom--"],
  ["REDIS0015", "\x2a\x03odd", "its type is Redis's number 42"],
  ["VALKEY081", "\x18\x03odd", "its type is Valkey's number 24"],
])("in a file of %s, the key and the type that is not known are named (%#)", (header, record, fault) => {
  expect(() => load(header, STRING_KEY + record)).toThrow(`in the key "odd": ${fault}`);
});

test("what modules write apart from keys is passed over, with a warning if it is more than counts", () => {
  const moduleData = (items) => `\xf7${BLOOM_MODULE}\x02\x02${items}\0`;
  const unused = load("REDIS0014", moduleData("\x02\0") + STRING_KEY);
  expect([unused.send("GET k"), unused.warnings]).toEqual(['"v"', []]);
  const used = load(
    "REDIS0014",
    moduleData(`\x01\x07\x03${"\0".repeat(4)}\x04${"\0".repeat(8)}\x05\x03idx`) + STRING_KEY,
  );
  expect([used.send("GET k"), used.warnings]).toEqual(['"v"', [expect.stringContaining("MBbloom--")]]);
});

test("a payload of a later version is judged by its type", () => {
  const { send } = newSession();
  const restore = (data) =>
    send(
      "RESTORE",
      "k",
      0,
      makePayload(31, (output) => output.text(data)),
      "REPLACE",
    );
  expect(restore("\0\x01v")).toBe("+OK");
  expect(restore("\x2a\0")).toBe("-ERR Bad data format: its type is Redis's number 42, which Onelane does not know");
  expect(send("GET k")).toBe('"v"');
});

test("a snapshot has a later version only while some key needs that", () => {
  const { send, lane } = newSession();
  const versionAfter = (line) => {
    send(line);
    const snapshot = startSnapshot(lane, { rdbVersion: 10 });
    snapshot.cancel();
    return snapshot.version;
  };
  const lines = ["HSET h a 1", "HEXPIRE h 10 FIELDS 1 a", "COPY h h DB 3", "HPERSIST h FIELDS 1 a", "FLUSHALL"];
  expect(lines.map(versionAfter)).toEqual([10, 12, 12, 12, 10]);
  expect(["HSETEX h EX 10 FIELDS 1 a 1", "HSET h a 2"].map(versionAfter)).toEqual([12, 10]);
});

test("RESTORE reads a hash whose fields expire as Valkey 9.1 dumps it", () => {
  const { send } = newSession();
  const fields = `\x01a\xc0\x01${"\xff".repeat(8)}\x01b\x03two,A\x94R\xa3\x03\0\0\x01c\xc0\x03\0@\x94R\xa3\x03\0\0`;
  expect(send("RESTORE", "k", 0, `\x16\x03${fields}P\0\x93\xecZR\b\xcd(\x86`)).toBe("+OK");
  expect(send("HPEXPIRETIME k FIELDS 3 a b c")).toBe("[:-1, :4000000000300, :4000000000000]");
});

test("DEBUG DIGEST gives what Redis 8.8 does for the same data", () => {
  const { send } = newSession({ settings: { "enable-debug-command": "yes" } });
  const lines = [
    'SET text "a\\xff" PXAT 4000000000000',
    "SETBIT bits 100 1",
    "RPUSH list a 1 a",
    "SADD set 1 b",
    "ZADD zset 0.1 a -inf b 1e30 c 3 d",
    "HSETEX hash PXAT 4000000000000 FIELDS 1 a 1",
    "HSET hash b 2",
    "XADD stream 5-1 f v g w",
    "COPY list list DB 3",
  ];
  for (const line of lines) send(line);
  expect(send("DEBUG DIGEST")).toBe("+7230c664d3f71ed24cedfce38c87c83b4da60ec1");
  expect(send("DEBUG DIGEST-VALUE text hash")).toBe(
    "[+697c6554af56ec85191cd2bf4178cba23a3d51ae, +c07db73128914a41e685572f9d83e5ec946f598d]",
  );
});

test("a document is digested as Redis digests a module's value that has no digest of its own", () => {
  const { send } = newSession({ settings: { "enable-debug-command": "yes" } });
  for (const line of ["JSON.SET doc $ {}", "JSON.SET brief $ [1]", "EXPIRE brief 1000", "SET s v"]) send(line);
  expect(send("DEBUG DIGEST")).toBe("+b685e7471e8e482adf9b3c1ac1dd42465b54098c");
  expect(send("DEBUG DIGEST-VALUE doc brief")).toBe(
    "[+865b1024b47cf7b38672487172782cb7502865bb, +60deeedb68451de74764a3893712e32c4a862438]",
  );
});

test("a score is digested by the digits that Redis 8.8 gives it, which are not always the shortest", () => {
  const { send } = newSession({ settings: { "enable-debug-command": "yes" } });
  send("ZADD z 1800000000 a 1798742727.368873 b 1e-7 c 0.00012 d 5e-324 e");
  expect(send("DEBUG DIGEST-VALUE z")).toBe("[+c97453810a220d515d0e8e762bed990dadc8c3e9]");
});
