// What the operators and functions of filters do with one value for each operand.
import { fromByteString } from "../../../base/text/bytes.js";
import type { Search } from "../regex/matcher.js";
import { toDouble } from "../values/numbers.js";
import {
  childCount,
  isEqualJson,
  isInteger,
  isNumber,
  isParent,
  type Json,
  magnitudeOf,
  toFloat,
} from "../values/value.js";
import type { Effort } from "./effort.js";

/** Undefined stands for nothing: a query that has found no value to use, or an operation on the wrong kind. */
export type Operand = Json | undefined;
export type Operation = (effort: Effort, ...operands: Operand[]) => Operand;

/** The result of `concat` is only ever compared, so this limit is ample. */
const CONCAT_BYTES_MAX = 2 ** 20;

export const isEqual: Operation = (effort, a, b) => a !== undefined && isEqualJson(a, b, effort);

/** Compares two numbers, or two strings by their bytes. */
const ordering =
  (holds: (a: number | bigint | string, b: number | bigint | string) => boolean): Operation =>
  (effort, a, b) => {
    if (isNumber(a) && isNumber(b)) return holds(magnitudeOf(a), magnitudeOf(b));
    if (typeof a !== "string" || typeof b !== "string") return false;
    effort.spend(a.length >> 6);
    return holds(a, b);
  };

export const isIn: Operation = (effort, item, list) =>
  Array.isArray(list) && list.some((other) => isEqual(effort, item, other));

const onLists =
  (holds: (list: Json[], isShared: (item: Json) => unknown) => boolean): Operation =>
  (effort, a, b) =>
    Array.isArray(a) && Array.isArray(b) && effort.spend(a.length) && holds(a, (item) => isIn(effort, item, b));

const lengthOf: Operation = (effort, value) => {
  if (typeof value !== "string") return isParent(value) ? childCount(value) : undefined;
  effort.spend(value.length >> 3);
  const text = fromByteString(value);
  let pairs = 0;
  for (let at = 0; at < text.length; at++) if ((text.charCodeAt(at) & 0xfc00) === 0xdc00) pairs++;
  return text.length - pairs;
};

const hasSize: Operation = (effort, value, size) => isEqual(effort, lengthOf(effort, value), size);

export const matching =
  (search: Search): Operation =>
  (effort, text, pattern) =>
    typeof text === "string" && typeof pattern === "string" && effort.matches(pattern, text, search);

const finite = (value: number) => (Number.isFinite(value) ? toFloat(value) : undefined);

const numeric =
  (calculate: (...numbers: number[]) => number): Operation =>
  (_effort, ...operands) =>
    operands.length === calculate.length && operands.every(isNumber)
      ? finite(calculate(...operands.map(toDouble)))
      : undefined;

const total = (numbers: number[]) => numbers.reduce((sum, number) => sum + number, 0);
const mean = (numbers: number[]) => total(numbers) / numbers.length;

const aggregate =
  (calculate: (numbers: number[]) => number): Operation =>
  (effort, list) =>
    Array.isArray(list) && effort.spend(list.length) && list.every(isNumber)
      ? finite(calculate(list.map(toDouble)))
      : undefined;

function deviation(numbers: number[]): number {
  const middle = mean(numbers);
  return Math.sqrt(mean(numbers.map((number) => (number - middle) ** 2)));
}

const elementAt: Operation = (_effort, list, index) =>
  Array.isArray(list) && isInteger(index) ? list.at(Number(index)) : undefined;

const concat: Operation = (effort, ...parts) => {
  if (!parts.every((part) => typeof part === "string")) return undefined;
  const length = total(parts.map((part) => part.length));
  return effort.spend(length >> 4) && length <= CONCAT_BYTES_MAX ? parts.join("") : undefined;
};

export const isSubset = onLists((list, isShared) => list.every(isShared));
export const sharesAny = onLists((list, isShared) => list.some(isShared));

export const ORDERINGS: Readonly<Record<string, Operation>> = {
  "<": ordering((a, b) => a < b),
  "<=": ordering((a, b) => a <= b),
  ">": ordering((a, b) => a > b),
  ">=": ordering((a, b) => a >= b),
};

export const SIZE_TESTS: Readonly<Record<string, Operation>> = {
  size: hasSize,
  sizeof: hasSize,
  empty(effort, value, isWanted) {
    const length = lengthOf(effort, value);
    return length !== undefined && (length === 0) === isWanted;
  },
};

export const SUMS = { "+": numeric((a, b) => a + b), "-": numeric((a, b) => a - b) };
export const PRODUCTS = {
  "*": numeric((a, b) => a * b),
  "/": numeric((a, b) => a / b),
  "%": numeric((a, b) => a % b),
};
export const NEGATE = numeric((a) => -a);

export const VALUE_FUNCTIONS: Readonly<Record<string, Operation>> = {
  length: lengthOf,
  value: (_effort, value) => value,
  concat,
  abs: numeric(Math.abs),
  ceiling: numeric(Math.ceil),
  floor: numeric(Math.floor),
};

/** The functions whose first operand is an array. */
export const LIST_FUNCTIONS: Readonly<Record<string, Operation>> = {
  sum: aggregate(total),
  avg: aggregate(mean),
  stddev: aggregate(deviation),
  min: aggregate((numbers) => numbers.reduce((a, b) => Math.min(a, b), Infinity)),
  max: aggregate((numbers) => numbers.reduce((a, b) => Math.max(a, b), -Infinity)),
  first: (effort, list) => elementAt(effort, list, 0),
  last: (effort, list) => elementAt(effort, list, -1),
  index: elementAt,
};
