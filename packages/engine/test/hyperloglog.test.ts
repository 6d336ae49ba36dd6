import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { readString } from "../src/data/types/string.js";
import { newSession } from "./support/harness.js";

const visitors = (from, to) => Array.from({ length: to - from }, (_, n) => `visitor-${from + n}`);

// Counts, lengths and digests are those of Redis 7.2.6.
test.each([
  [3, 3, 27, "83b46a4ae23f946825c6594d5aed6b9ccef537e7"],
  [1000, 1005, 1926, "51dfdd2daba94d7be192b9654595259b5d6208c8"],
  [20000, 20241, 12304, "c4ec8558ae009de633e876ae4eb8f5566e2e9903"],
])("%i elements count as %i, in the same %i bytes as Redis stores", (size, count, length, digest) => {
  const { send, client } = newSession();
  const half = size >> 1;
  send("PFADD", "h", ...visitors(0, half));
  send("PFADD", "h", ...visitors(half, size));
  expect([send("PFCOUNT h"), send("STRLEN h")]).toEqual([`:${count}`, `:${length}`]);
  expect(createHash("sha1").update(readString(client.db, "h"), "latin1").digest("hex")).toBe(digest);
});

test("merging a sparse and a dense HyperLogLog counts as adding all their elements to one", () => {
  const { send } = newSession();
  send("PFADD", "dense", ...visitors(0, 4000));
  send("PFADD", "sparse", ...visitors(3900, 4500));
  send("PFADD", "all", ...visitors(0, 4500));
  expect(send("PFCOUNT sparse none dense")).toBe(send("PFCOUNT all"));
  send("PFMERGE sparse dense");
  expect(send("PFCOUNT sparse")).toBe(send("PFCOUNT all"));
});

test("a HyperLogLog turns dense at hll-sparse-max-bytes, and keeps its expiry time", () => {
  const { send } = newSession({ settings: { "hll-sparse-max-bytes": "30" } });
  for (const line of ["PFADD h a b c", "EXPIRE h 100"]) send(line);
  expect(send("PFDEBUG ENCODING h")).toBe("+sparse");
  send("PFADD h d e f");
  expect([send("PFDEBUG ENCODING h"), send("PFCOUNT h"), send("TTL h")]).toEqual(["+dense", ":6", ":100"]);
});

test("PFCOUNT is journalled only when it refreshes the stored count", () => {
  const { send, journal } = newSession();
  for (const line of ["PFADD h a", "PFCOUNT h", "PFADD h a", "PFCOUNT h"]) send(line);
  expect(journal()).toEqual(["PFADD h a", "PFCOUNT h"]);
});

test("a damaged HyperLogLog is reported, and nothing is merged from it", () => {
  const { send } = newSession();
  for (const line of ["PFADD h a b c", "APPEND h hello", "SET text HYLL"]) send(line);
  expect(send("PFCOUNT h")).toBe("-INVALIDOBJ Corrupted HLL object detected");
  expect(send("PFMERGE to h")).toBe("-INVALIDOBJ Corrupted HLL object detected");
  expect(send("PFADD text a")).toBe("-WRONGTYPE Key is not a valid HyperLogLog string value.");
  expect(send("EXISTS to")).toBe(":0");
});

test("registers that stand for an infinite count give the largest integer", () => {
  const { send } = newSession();
  send("SET", "h", "HYLL\0".padEnd(12_304, "\xff"));
  expect(send("PFCOUNT h")).toBe(":9223372036854775807");
});

test("the self-test passes", () => {
  expect(newSession().send("PFSELFTEST")).toBe("+OK");
});
