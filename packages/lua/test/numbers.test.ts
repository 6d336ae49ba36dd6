import fc from "fast-check";
import { expect, test } from "vitest";
import { formatSignificant, numberToString, toNumber } from "../src/index.js";
import { evaluate } from "./support/lua.js";

const decimals = fc
  .tuple(fc.maxSafeInteger(), fc.integer({ min: -22, max: 2 }))
  .map(([digits, power]) => Number(`${digits}e${power}`));

test("a number is written with 14 significant digits", () => {
  const nearPowersOfTen = fc
    .tuple(fc.integer({ min: -6, max: 15 }), fc.integer({ min: -900, max: 900 }))
    .map(([power, off]) => Number(`1e${power}`) * (1 + off * 2 ** -53));
  const isExact = (value) => numberToString(value) === formatSignificant(value, 14);
  fc.assert(fc.property(fc.oneof(decimals, nearPowersOfTen, fc.double()), isExact), { numRuns: 20_000 });
});

test("decimal text is read as the nearest double", () => {
  const texts = fc.stringMatching(/^-?\d{1,12}(\.\d{0,9})?$/);
  fc.assert(
    fc.property(texts, (text) => Object.is(toNumber(text), Number(text))),
    { numRuns: 2000 },
  );
});

test("an exact tie is rounded to the even digit", () => {
  expect(evaluate("return string.format('%.0f %.0f %.2f %.0e', 0.5, 1.5, 0.125, 25)")).toBe("0 2 0.12 2e+01");
});

test("a whole power of ten equals its numeral", () => {
  expect(evaluate("for i = -22, 22 do if 10 ^ i ~= tonumber('1e' .. i) then return i end end return 'all'")).toBe(
    "all",
  );
});
