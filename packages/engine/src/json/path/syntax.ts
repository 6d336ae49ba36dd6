// A JSONPath, once it has been parsed.
import type { Json } from "../value.js";
import type { Operation } from "./operations.js";

export interface Path {
  /** As the client wrote it. */
  readonly text: string;
  /** It does not start with `$`. Commands then answer for one value, and not with a list. */
  readonly isLegacy: boolean;
  readonly steps: readonly Step[];
}

export interface Step {
  /** It follows `..`, and so applies at every depth. */
  readonly isRecursive: boolean;
  readonly selectors: readonly Selector[];
}

export type Selector =
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "index"; readonly index: number }
  | { readonly kind: "slice"; readonly start: number; readonly end: number; readonly step: number }
  | { readonly kind: "all" }
  | { readonly kind: "filter"; readonly test: Expression };

export type Expression =
  | { readonly kind: "literal"; readonly value: Json }
  | { readonly kind: "query"; readonly from: "$" | "@"; readonly steps: readonly Step[] }
  /** The number of values that a query finds. */
  | { readonly kind: "count"; readonly of: Expression }
  | { readonly kind: "not" | "and" | "or"; readonly operands: readonly Expression[] }
  /** An operator or a function. */
  | { readonly kind: "call"; readonly operation: Operation; readonly operands: readonly Expression[] };

/** Whether it names one place, whatever the document holds. Only such a path can add a member. */
export const isStatic = ({ steps }: Pick<Path, "steps">) =>
  steps.every(
    ({ isRecursive, selectors: [first, second] }) =>
      !isRecursive && !second && (first.kind === "name" || first.kind === "index"),
  );
