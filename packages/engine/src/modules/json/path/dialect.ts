// What a path's escapes, operators and functions mean.
import type { Json } from "../values/value.js";
import { unescapeAll } from "./escapes.js";
import {
  isEqual,
  isIn,
  isSubset,
  LIST_FUNCTIONS,
  matching,
  type Operand,
  type Operation,
  ORDERINGS,
  SIZE_TESTS,
  sharesAny,
  VALUE_FUNCTIONS,
} from "./operations.js";
import type { Call } from "./syntax.js";

export type Calls = ReadonlyMap<string, Call>;

export interface Dialect {
  /** Decodes the text between the quotes of a name or string. Returns undefined if it has an invalid escape. */
  unescape(written: string): string | undefined;
  /** Whether an index before the start of an array finds its first element, and not nothing. */
  readonly clampsIndexes: boolean;
  readonly comparisons: Calls;
  readonly functions: Calls;
  mayCall(name: string, operandCount: number): boolean;
  /** Whether a literal or computed value counts as true when it is used by itself as a test. */
  readonly truth: Call;
}

/** Adapts an operation on single values to queries, each of which may find no value or several. */
type Lift = (operation: Operation) => Call;

export const callsOf = (...groups: [Lift, Readonly<Record<string, Operation>>][]): Calls =>
  new Map(groups.flatMap(([lift, named]) => Object.entries(named).map(([name, one]) => [name, lift(one)] as const)));

const single = (values: Json[]): Operand => (values.length === 1 ? values[0] : undefined);

/** Where an array is wanted, several values serve as one. */
const asList = (values: Json[]): Operand => (values.length > 1 ? values : values[0]);

/** Treats an operand with several values as if it had none. */
export const onSingles: Lift =
  (operation) =>
  (effort, ...operands) =>
    operation(effort, ...operands.map(single));

const onList: Lift =
  (operation) =>
  (effort, list, ...others) =>
    operation(effort, asList(list), ...others.map(single));

/** The test holds if any value on the left passes with any value on the right. */
const onAnyPair: Lift = (operation) => (effort, left, right) =>
  left.some((a) => right.some((b) => effort.spend(1) && operation(effort, a, b)));

/** The test holds if any value on the left passes with the list on the right. */
const onAnyWithList: Lift = (operation) => (effort, left, right) =>
  left.some((a) => effort.spend(1) && operation(effort, a, asList(right)));

/** Negates the whole test, so `!=` holds only if no pair is equal, and not whenever some pair differs. */
const negated =
  (lift: Lift): Lift =>
  (operation) => {
    const call = lift(operation);
    return (effort, left, right) => !call(effort, left, right);
  };

/** In RedisJSON 8.8, `false < true`, `null <= null` and `null >= null` all hold. */
const onAnyOrderedPair: Lift = (operation) =>
  onAnyPair((effort, a, b) => {
    const isRanked = (a === null && b === null) || (typeof a === "boolean" && typeof b === "boolean");
    return isRanked ? operation(effort, Number(a), Number(b)) : operation(effort, a, b);
  });

const SEARCH = matching({ syntax: "rust", isWhole: false });
const WITH_TWO_OPERANDS = new Set(["match", "search", "index"]);

/** The dialect of RedisJSON 8.8, with the operators and functions that later releases add. */
export const REDIS_JSON: Dialect = {
  unescape: unescapeAll,
  clampsIndexes: true,
  comparisons: callsOf(
    [onAnyPair, { "==": isEqual, "=~": SEARCH, ...SIZE_TESTS }],
    [negated(onAnyPair), { "!=": isEqual }],
    [onAnyOrderedPair, ORDERINGS],
    [onAnyWithList, { in: isIn, subsetof: isSubset, anyof: sharesAny }],
    [negated(onAnyWithList), { nin: isIn, noneof: sharesAny }],
  ),
  functions: callsOf(
    [onSingles, { ...VALUE_FUNCTIONS, search: SEARCH, match: matching({ syntax: "rust", isWhole: true }) }],
    [onList, LIST_FUNCTIONS],
  ),
  mayCall: (name, operandCount) => name === "concat" || operandCount === (WITH_TWO_OPERANDS.has(name) ? 2 : 1),
  truth: onSingles((_effort, value) => value !== undefined && value !== false),
};
