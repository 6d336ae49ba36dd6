// A JSONPath, once it has been parsed.
import type { Json } from "../values/value.js";
import type { Effort } from "./effort.js";
import type { Operand } from "./operations.js";

export interface Path {
  /** The path as the client wrote it. */
  readonly text: string;
  /** A legacy path does not start at the root `$`. Commands answer it with one value instead of a list. */
  readonly isLegacy: boolean;
  readonly steps: readonly Step[];
  /** The path has a filter, escape or index that RedisJSON or another release may read differently, or refuse. */
  readonly dependsOnDialect: boolean;
}

/** An operator or a function. For each operand it gets all the values that were found, which may be none. */
export type Call = (effort: Effort, ...operands: Json[][]) => Operand;

export interface Step {
  /** The step follows `..`, and so applies at every depth. */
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

/** Whether the index could point before the start of a non-empty array. Dialects differ on what that finds. */
export const mayUndershoot = (index: number) => index < -1;

/** Whether a step picks at most one child in any document. Only a path of such steps can add a member. */
export const isStaticStep = ({ isRecursive, selectors: [first, second] }: Step) =>
  !isRecursive && !second && (first.kind === "name" || first.kind === "index");
