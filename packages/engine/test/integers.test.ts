import fc from "fast-check";
import { expect, test } from "vitest";
import { formatInteger, parseInt64 } from "../src/base/text/integers.js";

const EDGES = [2 ** 31, 2 ** 53, ...Array.from({ length: 16 }, (_, power) => 10 ** power)]
  .flatMap((edge) => [edge - 1, edge, edge + 1, 1 - edge])
  .filter(Number.isSafeInteger);

test("an integer is written as String writes it, and read back as the same number", () => {
  for (const value of [...EDGES, ...fc.sample(fc.maxSafeInteger(), { numRuns: 2000, seed: 1 })]) {
    expect([formatInteger(value), formatInteger(value), parseInt64(String(value))]).toEqual([
      `${value}`,
      `${value}`,
      value + 0,
    ]);
  }
});

test.each([2n ** 53n, 2n ** 53n + 1n, -(2n ** 53n) - 1n, 2n ** 63n - 1n])("%d is read exactly", (value) => {
  expect(parseInt64(formatInteger(value))).toBe(value);
});
