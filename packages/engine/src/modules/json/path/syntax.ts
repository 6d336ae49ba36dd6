// A JSONPath, once it has been parsed.
import type { Json } from "../values/value.js";
import type { Effort } from "./effort.js";
import type { Operand } from "./operations.js";

export interface Path {
  /** As the client wrote it. */
  readonly text: string;
  /** It does not start with `$`. Commands then answer for one value, and not with a list. */
  readonly isLegacy: boolean;
  readonly steps: readonly Step[];
  /** It has a filter, an escape or an index that another release, or RedisJSON, may read in another way or not at all. */
  readonly dependsOnDialect: boolean;
}

/** An operator or a function. For each operand it gets all the values that were found, which may be none. */
export type Call = (effort: Effort, ...operands: Json[][]) => Operand;

export interface Step {
  /** It follows `..`, and so applies at every depth. */
  readonly isRecursive: boolean;
  readonly selectors: readonly Selector[];
}

export type Selector =
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "index"; readonly index: number; readonly isClamped: boolean }
  | { readonly kind: "slice"; readonly start: number; readonly end: number; readonly step: number }
  | { readonly kind: "all" }
  | { readonly kind: "filter"; readonly test: Expression };

export type Expression =
  | { readonly kind: "literal"; readonly value: Json }
  | { readonly kind: "query"; readonly from: "$" | "@"; readonly steps: readonly Step[] }
  /** The number of values that a query finds. */
  | { readonly kind: "count"; readonly of: Expression }
  | { readonly kind: "not" | "and" | "or"; readonly operands: readonly Expression[] }
  | { readonly kind: "call"; readonly call: Call; readonly operands: readonly Expression[] };

/** Whether the index could be before the start of an array that has elements, which dialects differ on. */
export const mayUndershoot = (index: number) => index < -1;

/** Whether it picks one child at most, whatever the document holds. */
export const isStaticStep = ({ isRecursive, selectors: [first, second] }: Step) =>
  !isRecursive && !second && (first.kind === "name" || first.kind === "index");
