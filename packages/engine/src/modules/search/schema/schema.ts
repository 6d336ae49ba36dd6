// What FT.CREATE has defined, once it has been parsed.
import type { Path } from "../../json/path/syntax.js";

/** Where a document keeps a value: the name of a hash's field, or a JSONPath. */
export interface Location {
  readonly text: string;
  /** Set in an index on JSON, if the text is a valid path. */
  readonly path?: Path;
}

interface BaseField {
  /** What queries call the field. */
  readonly name: string;
  readonly location: Location;
  /** The options that take no value, as FT.INFO shows them. */
  readonly flags: ReadonlySet<FieldFlag>;
}

/** In the order in which FT.INFO lists them. */
export const FIELD_FLAGS = [
  "CASESENSITIVE",
  "SORTABLE",
  "UNF",
  "NOSTEM",
  "NOINDEX",
  "WITHSUFFIXTRIE",
  "INDEXEMPTY",
  "INDEXMISSING",
] as const;
export type FieldFlag = (typeof FIELD_FLAGS)[number];

export interface TextField extends BaseField {
  readonly type: "TEXT";
  readonly weight: number;
  readonly isPhonetic: boolean;
}

export interface TagField extends BaseField {
  readonly type: "TAG";
  /** Empty if each value is one tag. */
  readonly separator: string;
}

export interface NumericField extends BaseField {
  readonly type: "NUMERIC";
}

export interface GeoField extends BaseField {
  readonly type: "GEO";
}

export const ELEMENT_BYTES = { FLOAT32: 4, FLOAT64: 8, FLOAT16: 2, BFLOAT16: 2, INT8: 1, UINT8: 1 } as const;
export type ElementType = keyof typeof ELEMENT_BYTES;
export const METRICS = ["L2", "IP", "COSINE"] as const;

export interface VectorField extends BaseField {
  readonly type: "VECTOR";
  readonly algorithm: string;
  readonly elementType: ElementType;
  readonly dimensions: number;
  readonly metric: (typeof METRICS)[number];
  /** The options that tune an approximate search, by their names in upper case. Only FT.INFO reads them. */
  readonly tuning: ReadonlyMap<string, number>;
}

export type Field = TextField | TagField | NumericField | GeoField | VectorField;
export type FieldOf<Type extends Field["type"]> = Extract<Field, { type: Type }>;

export const INDEX_FLAGS = ["NOFREQS", "NOFIELDS", "NOOFFSETS", "NOHL", "MAXTEXTFIELDS", "SKIPINITIALSCAN"] as const;

export interface Schema {
  readonly name: string;
  /** The arguments of its FT.CREATE, and then the fields of each FT.ALTER. Joined, they could read differently. */
  readonly definition: readonly (readonly string[])[];
  readonly isOnJson: boolean;
  readonly prefixes: readonly string[];
  readonly filter?: string;
  readonly language: string;
  readonly score: number;
  readonly languageField?: Location;
  readonly scoreField?: Location;
  readonly payloadField?: Location;
  readonly stopWords: ReadonlySet<string>;
  readonly flags: ReadonlySet<(typeof INDEX_FLAGS)[number]>;
  /** By name, in the order in which they were defined. */
  readonly fields: ReadonlyMap<string, Field>;
}
