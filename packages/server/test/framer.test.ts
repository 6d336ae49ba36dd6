import { Framer, Inbox } from "@onelane/engine/border";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encode } from "./support/wire.js";

/** What the engine would see of these pieces of input: requests as word lists, then any complaint. */
function frame(pieces, { isTrusted = true, bulkBytesMax = 2 ** 29 } = {}) {
  const inbox = new Inbox();
  const seen = [];
  const framer = new Framer(
    {
      requests: (bytes, start, end) => inbox.addRequests(bytes, start, end),
      fragment: (bytes, start, end) => inbox.addFragment(bytes, start, end, framer.awaitedBytes),
      protocolError: (complaint) => inbox.addAction(() => seen.push(complaint)),
      trustWanted: (complaint) => inbox.addAction(() => seen.push(complaint)),
    },
    { bulkBytesMax },
  );
  if (isTrusted) framer.trust();
  for (const piece of pieces) {
    if (piece === frame.TRUST) framer.trust();
    else framer.feed(Buffer.from(piece, "latin1"));
  }
  for (let request = inbox.take(); request !== undefined; request = inbox.take())
    seen.push([request.name, ...request.args]);
  return seen;
}
frame.TRUST = Symbol("trust");

function cut(text, points) {
  const ends = [...points.map((point) => point % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.map((end, i) => text.slice(ends[i - 1] ?? 0, end));
}

test.each([
  [
    encode("SET", "k", "a\r\n\x00\xff") + encode("GET", ""),
    [
      ["SET", "k", "a\r\n\x00\xff"],
      ["GET", ""],
    ],
  ],
  [`SET k "a b\\x21" 'it\\'s'\n  PING \r\n`, [["SET", "k", "a b!", "it's"], ["PING"]]],
  [`*0\r\n*-1\r\n\r\n\n${encode("PING")}*0\r\nECHO x\n`, [["PING"], ["ECHO", "x"]]],
  ["PING\r\n*abc\r\nPING\r\n", [["PING"], "invalid multibulk length"]],
  ["*01\r\n", ["invalid multibulk length"]],
  ["*2147483648\r\n", ["invalid multibulk length"]],
  ["*1\r\n$-1\r\n", ["invalid bulk length"]],
  ["*1\r\n$536870913\r\n", ["invalid bulk length"]],
  ["*1\r\n:1\r\n", ["expected '$', got ':'"]],
  ["*1\r\n$2\r\nPING\r\n", ["expected CRLF after a bulk string"]],
  ['SET "a b\r\n', ["unbalanced quotes in request"]],
  ["POST / HTTP/1.1\r\n\r\nFLUSHALL\r\n", [""]],
  ["*2147483647\r\n$4\r\nECHO\r\n$536870912\r\nabc", []],
])("%j is framed alike whole and byte by byte", (input, expected) => {
  expect(frame([input])).toEqual(expected);
  expect(frame([...input])).toEqual(expected);
});

test.each([
  ["a".repeat(70_000), "too big inline request"],
  [`*${"1".repeat(70_000)}`, "too big mbulk count string"],
  [`*1\r\n$${"1".repeat(70_000)}`, "too big bulk count string"],
])("a line that never ends is refused (%#)", (input, complaint) => {
  expect(frame(cut(input, [30_000, 60_000]))).toEqual([complaint]);
});

test("a large frame waits for trust, and then goes on where it stopped", () => {
  const value = "x".repeat(20_000);
  const input = encode("AUTH", "secret") + encode("SET", "k", value);
  const untilRefused = [["AUTH", "secret"], "unauthenticated bulk length"];
  expect(frame([input], { isTrusted: false })).toEqual(untilRefused);
  expect(frame([input, "PING\n", frame.TRUST], { isTrusted: false })).toEqual([
    ...untilRefused,
    ["SET", "k", value],
    ["PING"],
  ]);
});

const byteStrings = fc.string({
  unit: fc.integer({ min: 0, max: 255 }).map((code) => String.fromCharCode(code)),
  maxLength: 30,
});
const requests = fc.array(fc.array(byteStrings, { minLength: 1, maxLength: 5 }), { maxLength: 6 });
const cuts = fc.array(fc.nat(), { maxLength: 8 });
const fuzzing = { seed: Number(process.env.ONELANE_SEED ?? 1), numRuns: 2000 * Number(process.env.ONELANE_RUNS ?? 1) };

test("any requests, cut anywhere, arrive as they were sent", () => {
  const property = fc.property(requests, cuts, (sent, points) => {
    expect(frame(cut(sent.map((words) => encode(...words)).join(""), points))).toEqual(sent);
  });
  fc.assert(property, fuzzing);
});

test("damaged input gives the same requests and complaint however it is cut", () => {
  const noise = fc.oneof(byteStrings, fc.constantFrom("", "\r", "\n", "*", "$", "-", "0", "99999999999", '"', "\r\n"));
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(3), noise), { minLength: 1, maxLength: 3 });
  const property = fc.property(requests, damage, cuts, (sent, edits, points) => {
    let input = sent.map((words) => encode(...words)).join("");
    for (const [place, removed, added] of edits) {
      const at = place % (input.length + 1);
      input = input.slice(0, at) + added + input.slice(at + removed);
    }
    expect(frame(cut(input, points))).toEqual(frame([input]));
  });
  fc.assert(property, fuzzing);
});
