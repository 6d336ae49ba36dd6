import { describe, expect, test } from "vitest";
import { CommandParser } from "../src/format/commands.js";
import { UnitReader } from "../src/format/units.js";

const encode = (words: string[]) =>
  `*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`;
const encodeAll = (commands: string[][]) => Buffer.from(commands.map(encode).join(""), "latin1");

function feed(reader: { feed(bytes: Buffer): void }, bytes: Buffer, pieceBytes: number): void {
  for (let at = 0; at < bytes.length; at += pieceBytes) reader.feed(bytes.subarray(at, at + pieceBytes));
}

describe("the command parser", () => {
  function parse(bytes: Buffer, pieceBytes: number) {
    const read: [string[], number][] = [];
    const parser = new CommandParser((words, length) => read.push([words, length]));
    feed(parser, bytes, pieceBytes);
    return { read, isCutShort: parser.isCutShort };
  }
  const withLengths = (commands: string[][]) => commands.map((words) => [words, encode(words).length]);
  const SHORT = [["SET", "", "a\r\n*1\r\n\xff"], ["PING"], ["DEL", ..."abcdefghijk"]];

  test("reads the same commands however they are split", () => {
    const bytes = encodeAll(SHORT);
    for (let size = 1; size <= bytes.length; size++)
      expect(parse(bytes, size)).toEqual({ read: withLengths(SHORT), isCutShort: false });
  });

  test.each([70_001, Infinity])("reads long words and long commands in pieces of %d bytes", (size) => {
    const commands = [["SET", "k", "".padEnd(6e6, "\xe9tude\r\n")], ["DEL", ...Array(30_000).fill("key")], ["PING"]];
    expect(JSON.stringify(parse(encodeAll(commands), size).read) === JSON.stringify(withLengths(commands))).toBe(true);
  });

  test("is cut short at every byte of a transaction", () => {
    const bytes = encodeAll([["MULTI"], ...SHORT, ["EXEC"]]);
    for (let end = 1; end <= bytes.length; end++)
      expect(parse(bytes.subarray(0, end), 5).isCutShort).toBe(end < bytes.length);
  });

  test("takes no room for words that a damaged count only promises", () => {
    const beforeBytes = process.memoryUsage().heapUsed;
    expect(parse(Buffer.from("*30000000\r\n$3\r\nSET\r\n"), Infinity)).toEqual({ read: [], isCutShort: true });
    expect(process.memoryUsage().heapUsed - beforeBytes).toBeLessThan(50e6);
  });

  test.each(["+OK\r\n", "*0\r\n", "*1\r\n:1\r\n", "*1\r\n$x\r\n", "*1\r\n$999999999\r\n"])("refuses %j", (text) => {
    for (const size of [1, Infinity]) expect(() => parse(Buffer.from(text), size)).toThrow("other than a command");
  });
});

describe("the unit reader", () => {
  function read(commands: string[][], pieceBytes: number) {
    const applied: string[] = [];
    const reader = new UnitReader({
      apply: (words) => applied.push(words.join(" ")),
      applyTogether(applyAll) {
        applied.push("(");
        applyAll();
        applied.push(")");
      },
      makeRoom() {},
    });
    feed(reader, encodeAll(commands), pieceBytes);
    return { applied: applied.join(), wholeBytes: reader.wholeBytes, isCutShort: reader.isCutShort };
  }

  describe.each([
    ["a short transaction", [["SET", "a", "1"]]],
    ["a transaction of many commands", Array.from({ length: 4000 }, (_, i) => ["DEL", `key:${i}`])],
    ["a transaction with a long value", [["SET", "a", "x".repeat(200_000)]]],
  ])("%s", (_, body) => {
    const opening = [["PING"], ["multi"], ...body];
    const inside = body.map((words) => words.join(" "));

    test.each([13, 50_000, Infinity])("is applied at its EXEC, in pieces of %d bytes", (size) => {
      const commands = [...opening, ["exec"], ...opening, ["EXEC"], ["PING"]];
      const once = ["PING", "(", ...inside, ")"];
      const applied = [...once, ...once, "PING"].join();
      expect(read(commands, size)).toEqual({ applied, wholeBytes: encodeAll(commands).length, isCutShort: false });
    });

    test("has no effect without one", () => {
      expect(read(opening, 1000)).toEqual({ applied: "PING", wholeBytes: encode(["PING"]).length, isCutShort: true });
      expect(read([...opening, ["DISCARD"]], 1000)).toMatchObject({ applied: "PING", isCutShort: false });
    });
  });
});
