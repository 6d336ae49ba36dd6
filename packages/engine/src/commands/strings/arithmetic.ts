import { err } from "../../base/protocol/errors.js";
import { Double, type Reply } from "../../base/protocol/reply.js";
import { detach } from "../../base/text/bytes.js";
import {
  DECIMAL_MAX,
  type Decimal,
  exactSum,
  formatDecimal,
  isLessDecimal,
  negated,
  parseDecimal,
} from "../../base/text/decimals.js";
import { addInt64, INT64_MAX, INT64_MIN, parseInt64 } from "../../base/text/integers.js";
import { int64Arg } from "../arguments.js";

/** One of the two kinds of number that INCREX counts in. Sums are exact, so only `format` can overflow. */
export interface Arithmetic<T> {
  /** The keyspace event of an increment. */
  readonly event: string;
  readonly min: T;
  readonly max: T;
  // These three all parse a number, but throw different errors for text that is not one.
  increment(text: string): T;
  bound(text: string, name: string): T;
  stored(text: string): T;
  add(a: T, b: T): T;
  subtract(a: T, b: T): T;
  isLess(a: T, b: T): boolean;
  format(value: T): string;
  reply(formatted: string): Reply;
}

function fail(message: string): never {
  throw err(message);
}

const namedInteger = (text: string, name: string) =>
  parseInt64(text) ?? fail(`${name} is not an integer or out of range`);

export const INTEGERS: Arithmetic<number | bigint> = {
  event: "incrby",
  min: INT64_MIN,
  max: INT64_MAX,
  increment: (text) => namedInteger(text, "Increment"),
  bound: namedInteger,
  stored: int64Arg,
  add: (a, b) => addInt64(a, b) ?? BigInt(a) + BigInt(b),
  subtract: (a, b) => INTEGERS.add(a, -b),
  isLess: (a, b) => a < b,
  format: (value) =>
    value < INT64_MIN || value > INT64_MAX ? fail("applied increment would overflow") : detach(String(value)),
  reply: int64Arg,
};

/** Stands for an infinite bound: it is above every sum, and too large to be written. */
const BEYOND_MAX: Decimal = { units: DECIMAL_MAX.units, exponent: DECIMAL_MAX.exponent + 2 };

const namedDecimal = (text: string, name: string) => parseDecimal(text) ?? fail(`${name} is not a valid float`);

export const DECIMALS: Arithmetic<Decimal> = {
  event: "incrbyfloat",
  min: negated(DECIMAL_MAX),
  max: DECIMAL_MAX,
  increment(text) {
    const value = namedDecimal(text, "Increment");
    return value === "infinite" ? fail("BYFLOAT increment cannot be Infinity") : value;
  },
  bound(text, name) {
    const value = namedDecimal(text, name);
    if (value !== "infinite") return value;
    return text[0] === "-" ? negated(BEYOND_MAX) : BEYOND_MAX;
  },
  stored(text) {
    const value = namedDecimal(text, "value");
    return value === "infinite" ? fail("value cannot be Infinity") : value;
  },
  add: exactSum,
  subtract: (a, b) => exactSum(a, negated(b)),
  isLess: isLessDecimal,
  format: (value) => detach(formatDecimal(value) ?? fail("applied increment would be Infinity")),
  reply: (formatted) => new Double(Number(formatted), formatted),
};
