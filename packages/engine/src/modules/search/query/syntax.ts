// A query, once it has been parsed and its parameters have been filled in.
import type { Point } from "../../../data/geo/grid.js";
import type { Vector } from "../documents/vectors.js";
import type { Range } from "../index/number-index.js";
import type { Field, GeoField, NumericField, TagField, TextField, VectorField } from "../schema/schema.js";
import type { Pattern } from "../text/patterns.js";

/** What `=> { $weight: 2; }` and the like set on a clause. */
export interface Attributes {
  readonly weight?: number;
  readonly slop?: number;
  readonly isInOrder?: boolean;
  readonly isPhonetic?: boolean;
  /** The name under which a vector clause yields its distance. */
  readonly distanceName?: string;
}

export type Clause = Attributes &
  (
    | { readonly kind: "all" | "nothing" }
    | { readonly kind: "word"; readonly text: string; readonly isVerbatim: boolean }
    | { readonly kind: "pattern"; readonly pattern: Pattern }
    | { readonly kind: "phrase"; readonly words: readonly string[] }
    | { readonly kind: "and" | "or"; readonly clauses: readonly Clause[] }
    | { readonly kind: "not" | "optional"; readonly clause: Clause }
    | { readonly kind: "within"; readonly fields: readonly TextField[]; readonly clause: Clause }
    | { readonly kind: "tags"; readonly field: TagField; readonly tags: readonly (string | Pattern)[] }
    | { readonly kind: "range"; readonly field: NumericField; readonly range: Range }
    | { readonly kind: "circle"; readonly field: GeoField; readonly centre: Point; readonly metres: number }
    | { readonly kind: "missing"; readonly field: Field }
    | { readonly kind: "ball"; readonly field: VectorField; readonly centre: Vector; readonly radius: number }
  );

export type ClauseOf<Kind extends Clause["kind"]> = Clause & { kind: Kind };

export const ALL: Clause = { kind: "all" };
export const NOTHING: Clause = { kind: "nothing" };

/** KNN: only the nearest few of the matches are kept. */
export interface Nearest {
  readonly field: VectorField;
  readonly count: number;
  readonly vector: Vector;
  readonly distanceName: string;
}

export interface Query {
  readonly clause: Clause;
  readonly nearest?: Nearest;
}

/** Joins clauses. Undefined stands for a stop word, which counts for nothing. */
export function combine(kind: "and" | "or", parts: readonly (Clause | undefined)[]): Clause | undefined {
  const clauses = parts.filter((part) => part !== undefined);
  return clauses.length > 1 ? { kind, clauses } : clauses[0];
}
