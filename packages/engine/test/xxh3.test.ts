import { xxhash3, xxhash128 } from "hash-wasm";
import { expect, test } from "vitest";
import { xxh3Hex64, xxh3Hex128 } from "../src/base/text/xxh3.js";

test("the hashes of nothing are xxHash's published ones", () => {
  expect(xxh3Hex64("")).toBe("2d06800538d394c2");
  expect(xxh3Hex128("")).toBe("99aa06d3014798d86001c324468d497f");
});

test.each([1, 9, 17, 129, 241, 16_383, 16_384, 16_385, 100_000])(
  "%i bytes hash as the library hashes them, from a string or a buffer",
  async (length) => {
    const bytes = Buffer.from(Array.from({ length }, (_, at) => (at * 131 + 200) % 251));
    for (const form of [bytes, bytes.toString("latin1")]) {
      expect([xxh3Hex64(form), xxh3Hex128(form)]).toEqual([await xxhash3(bytes), await xxhash128(bytes)]);
    }
  },
);
