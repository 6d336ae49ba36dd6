// What is large is loaded in pieces, and in no more room than the work took.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { GatheredBytes } from "../src/base/structures/gathered-bytes.js";
import { toByteString } from "../src/base/text/bytes.js";
import { Staging } from "../src/border/staging.js";
import { OPCODE, TAG, TYPE } from "../src/data/codec/format.js";
import { Output } from "../src/data/codec/output.js";
import { RdbEnvelope } from "../src/data/rdb/envelope.js";
import { RdbLoader } from "../src/data/rdb/loaders.js";
import { startSnapshot } from "../src/data/rdb/snapshot.js";
import { Replayer } from "../src/lane/dispatch/replayer.js";
import { formatJson } from "../src/modules/json/values/format.js";
import { parseJson } from "../src/modules/json/values/parse.js";
import { parseJsonPieces } from "../src/modules/json/values/parse-pieces.js";
import { sizeOf } from "../src/modules/json/values/size.js";
import { SEED } from "./generator/sequences.js";
import { fakeProbe, newSession } from "./support/harness.js";

const MIB = 2 ** 20;
const textOf = (length: number) => "".padEnd(length, "0123456789\xff");

function chunksOf({ lane }): Uint8Array[] {
  const snapshot = startSnapshot(lane, { rdbVersion: 10 });
  const chunks: Uint8Array[] = [];
  for (let chunk = snapshot.next(); chunk !== undefined; chunk = snapshot.next()) chunks.push(chunk);
  return chunks;
}

function loadFile(chunks: Uint8Array[], pieceBytes: number) {
  const envelope = new RdbEnvelope(10);
  for (const chunk of chunks) envelope.add(chunk);
  const file = Buffer.concat([envelope.header, ...chunks, envelope.trailer()]);
  const session = newSession();
  const loader = new RdbLoader(session.lane);
  for (let at = 0; at < file.length; at += pieceBytes) loader.feed(file.subarray(at, at + pieceBytes));
  loader.finish();
  return session;
}

test("a stored transaction's commands take effect as they come", () => {
  const { lane, send } = newSession();
  const replayer = new Replayer(lane);
  for (const command of [["MULTI"], ["SET", "k", "v"]]) replayer.apply(command);
  expect(send("GET k")).toBe('"v"');
});

test("strings that grew into their spare room after a snapshot load in the same heap", () => {
  const host = { memory: fakeProbe(10 * MIB) };
  const session = newSession({ host });
  session.lane.shared.journal.isRecording = false;
  const keys: string[] = [];
  for (
    let key = "0";
    keys.length < 100 && session.send("SETRANGE", key, 99_999, "x")[0] === ":";
    key = `${keys.length}`
  ) {
    if (session.send("APPEND", key, "x")[0] !== ":" || session.send("SETRANGE", key, 149_000, "x")[0] !== ":") break;
    keys.push(key);
  }
  expect(session.lane.keyspace.bytes).toBeGreaterThan(6.5 * MIB);
  const staging = new Staging(newSession({ host }).lane);
  for (const chunk of chunksOf(session)) staging.loadSnapshotChunk(chunk);
  for (const key of keys) staging.replay(["APPEND", key, "x"]);
  expect(staging.lane?.keyspace.bytes).toBeLessThan(8 * MIB);
});

test("a client may not add to a long JSON array that there is no room to copy, but a stored command may", () => {
  let heapBytes = 0;
  const session = newSession({ host: { memory: fakeProbe(100 * MIB, () => heapBytes) } });
  session.send("JSON.SET", "k", "$", JSON.stringify(Array(3 * MIB).fill(0)));
  heapBytes = 60 * MIB;
  expect(session.send("JSON.ARRAPPEND k . 1")).toMatch(/^-OOM/);
  new Replayer(session.lane).apply(["JSON.ARRAPPEND", "k", ".", "1"]);
  expect(session.send("JSON.ARRLEN k")).toBe(`:${3 * MIB + 1}`);
});

test("a string that cannot fit is refused before its bytes have come", () => {
  const session = newSession();
  session.send("SETRANGE k 9000000 x");
  const staging = new Staging(newSession({ host: { memory: fakeProbe(10 * MIB) } }).lane);
  expect(() => staging.loadSnapshotChunk(chunksOf(session)[0])).toThrow("does not fit");
});

test("long strings, elements and documents load from pieces as they were", () => {
  const { send, lane } = newSession();
  for (const length of [32 * 1024 - 1, 32 * 1024, MIB, 8 * MIB]) send("SET", length, textOf(length));
  send("PEXPIRE", MIB, 5000);
  send("ZADD", "sorted", 1, textOf(5 * MIB));
  send("JSON.SET", "document", "$", JSON.stringify({ long: 'a"\n'.repeat(MIB / 2), many: Array(20_000).fill([1]) }));
  const digestOf = (session) => {
    session.lane.settings.set("enable-debug-command", "yes");
    return session.send("DEBUG DIGEST");
  };
  expect(digestOf({ send, lane })).toMatch(/^\+/);
  expect(digestOf(loadFile(chunksOf({ lane }), 50_001))).toBe(digestOf({ send, lane }));
});

describe("a long string that Redis has compressed", () => {
  /** 8 KiB of literal runs, and then repeats that each reach back over all of that. */
  const literals = Array.from({ length: 256 }, (_, run) => Buffer.from(`\x1f${`${run}.`.padEnd(32, "-")}`, "latin1"));
  const packed = Buffer.concat([...literals, Buffer.alloc(3 * 1000, 0xff)]);
  const text = "".padEnd(8192 + 264 * 1000, literals.map((run) => run.toString("latin1", 1)).join(""));

  function load(length: number, pieceBytes: number): string {
    const chunks: Uint8Array[] = [];
    const output = new Output((chunk) => chunks.push(chunk));
    for (const byte of [OPCODE.selectDb, 0, TYPE.string]) output.byte(byte);
    output.string("k");
    output.byte(TAG.lzf);
    for (const count of [packed.length, length]) output.length(count);
    output.bytes(packed);
    output.flush();
    return loadFile(chunks, pieceBytes).send("GET k");
  }

  test.each([1, 1000, Infinity])("is expanded from pieces of %d bytes", (pieceBytes) => {
    expect(load(text.length, pieceBytes) === `"${text}"`).toBe(true);
  });

  test.each([-264, -1, 1])("is refused if its length is off by %d", (by) => {
    expect(() => load(text.length + by, 1000)).toThrow("a compressed string is damaged");
  });
});

describe("JSON that comes in pieces", () => {
  function parsePieces(text: string, pieceBytes: number) {
    const bytes = Buffer.from(text, "latin1");
    const source = {
      leftBytes: bytes.length,
      *next() {
        yield;
        const piece = bytes.subarray(-source.leftBytes).subarray(0, pieceBytes);
        source.leftBytes -= piece.length;
        return piece;
      },
    };
    const parsing = parseJsonPieces(source, {});
    for (;;) {
      const { done, value } = parsing.next();
      if (done) return value;
    }
  }

  function outcome(parse: () => ReturnType<typeof parseJson>): string {
    try {
      const value = parse();
      return `${sizeOf(value).textBytes} ${formatJson(value)}`;
    } catch (error) {
      expect(error).toHaveProperty("code");
      return "refused";
    }
  }

  test("is read, or refused, as it is when whole", () => {
    const long = fc
      .constantFrom("é", "\\\\", '\\"', "\\ud83d\\ude00", "plain ")
      .map((part) => `"${part.repeat(20_000)}"`);
    const many = fc.json({ maxDepth: 2 }).map((json) => `[${Array(500).fill(json)}]`);
    const part = fc.oneof(fc.json(), long, many);
    const blanks = fc.constantFrom("", " ", "\n".repeat(40_000));
    const damage = fc.option(fc.tuple(fc.nat(), fc.constantFrom("", '"', "\\", "\xff", "]", ",")), { freq: 2 });
    const property = fc.property(
      long,
      part,
      part,
      blanks,
      damage,
      fc.integer({ min: 500, max: 70_000 }),
      (name, a, b, gap, fault, size) => {
        let text = toByteString(["", "{", name, ":", "[", a, ",", b, ",null]", ',"k":', a, "}", ""].join(gap));
        if (fault) text = text.slice(0, fault[0] % text.length) + fault[1] + text.slice((fault[0] % text.length) + 1);
        return outcome(() => parsePieces(text, size)) === outcome(() => parseJson(text));
      },
    );
    fc.assert(property, { seed: SEED, numRuns: 60, endOnFailure: true });
  });

  test.each(["[1,]", '{"a":1,}', "[1", '"a', "1 2", "[".repeat(200)])("faulty text %# is refused", (text) => {
    expect(outcome(() => parsePieces(text, 1))).toBe("refused");
  });

  test("a long string is written in pieces that make up its text", () => {
    const text = JSON.stringify(['a"\n'.repeat(MIB / 2), 1]);
    expect(outcome(() => parseJson(text)) === `${text.length} ${text}`).toBe(true);
  });
});

test("gathered bytes give their memory back as soon as they are taken", () => {
  const gathered = new GatheredBytes();
  for (const digit of "12345678") gathered.add(Buffer.alloc(MIB, digit));
  const { buffer } = gathered.view;
  expect(gathered.takeText() === [..."12345678"].map((digit) => digit.repeat(MIB)).join("")).toBe(true);
  expect(buffer.byteLength).toBe(0);
});
