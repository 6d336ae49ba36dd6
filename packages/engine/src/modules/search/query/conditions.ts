// The clauses that test a tag, a number or a place.
import { keyword } from "../../../base/text/bytes.js";
import { METRES_PER_UNIT } from "../../../commands/geo/values.js";
import { isOnMap, type Point } from "../../../data/geo/grid.js";
import { failure, unsupported } from "../errors.js";
import type { Range } from "../index/number-index.js";
import type { Field, GeoField, NumericField } from "../schema/schema.js";
import type { Pattern } from "../text/patterns.js";
import { unescaped } from "../text/scanner.js";
import { type Mention, QUOTED, type QueryReader } from "./reader.js";
import { type Clause, NOTHING } from "./syntax.js";
import { readBall } from "./vectors.js";

const bits = new BigInt64Array(1);
const double = new Float64Array(bits.buffer);

/** The next double in a direction, which turns a bound that is left out into one that is included. */
export function beyond(value: number, direction: 1 | -1): number {
  if (value === 0) return direction * Number.MIN_VALUE;
  double[0] = value;
  bits[0] += value > 0 === direction > 0 ? 1n : -1n;
  return double[0];
}

/** No number lies beyond an infinity, where `beyond` gives NaN. */
export function rangeClause(field: NumericField | undefined, range: Range): Clause {
  return field !== undefined && range.min <= range.max ? { kind: "range", field, range } : NOTHING;
}

export function circleClause(field: GeoField | undefined, centre: Point, radius: number, unit: string): Clause {
  const unitMetres = METRES_PER_UNIT.get(keyword(unit));
  if (unitMetres === undefined) throw failure("Invalid GeoFilter unit");
  if (Math.abs(centre.longitude) > 180 || Math.abs(centre.latitude) > 90) throw failure("Invalid GeoFilter lat/lon");
  if (!(radius > 0)) throw failure("Invalid GeoFilter radius");
  if (field === undefined || !isOnMap(centre)) return NOTHING;
  return { kind: "circle", field, centre, metres: radius * unitMetres };
}

export function checkIndexesEmpty(fields: readonly Field[]): void {
  if (fields.some(({ flags }) => flags.has("INDEXEMPTY"))) return;
  throw failure("Use `INDEXEMPTY` in field creation in order to index and query for empty strings");
}

function readTag(reader: QueryReader): string | Pattern {
  const pattern = reader.pattern();
  if (pattern !== undefined) return pattern;
  const quoted = reader.isFirstDialect ? undefined : reader.take(QUOTED);
  if (quoted !== undefined) return unescaped(quoted.slice(1, -1));
  const words = [reader.requireTerm()];
  for (let word = reader.term(); word !== undefined; word = reader.term()) words.push(word);
  return words.join(" ");
}

/** Takes `{a | b}`. */
export function readTags(reader: QueryReader, mention: Mention): Clause {
  const field = reader.field(mention, "TAG");
  reader.expect("{");
  const tags = [readTag(reader)];
  while (reader.accept("|")) tags.push(readTag(reader));
  reader.expect("}");
  if (field === undefined) return NOTHING;
  if (tags.includes("")) checkIndexesEmpty([field]);
  return { kind: "tags", field, tags };
}

const COMPARISONS: Record<string, (value: number) => Range> = {
  "==": (value) => ({ min: value, max: value }),
  ">=": (value) => ({ min: value, max: Infinity }),
  "<=": (value) => ({ min: -Infinity, max: value }),
  ">": (value) => COMPARISONS[">="](beyond(value, 1)),
  "<": (value) => COMPARISONS["<="](beyond(value, -1)),
};

/** Takes `>= 5` and the like, if that comes next. */
export function readComparison(reader: QueryReader, mention: Mention): Clause | undefined {
  const operator = reader.isFirstDialect ? undefined : reader.takeAdjacent(/\s*(?:[=!<>]=|[<>])/y)?.trim();
  if (operator === undefined) return undefined;
  const field = reader.field(mention, "NUMERIC");
  const value = reader.number();
  // In Redis, `!=` also matches a document that lacks the field.
  if (operator === "!=") return { kind: "not", clause: rangeClause(field, COMPARISONS["=="](value)) };
  return rangeClause(field, COMPARISONS[operator](value));
}

/** Takes what stands in square brackets: a range, a radius around a place, or one around a vector. */
export function readBrackets(reader: QueryReader, mention: Mention): Clause {
  reader.expect("[");
  if (!reader.isFirstDialect && reader.takeAdjacent(/\s*vector_range\b/iy)) return readBall(reader, mention);
  if (reader.takeAdjacent(/\s*(?:within|contains|intersects|disjoint)\b/iy)) throw unsupported("A GEOSHAPE query");
  const bound = (direction: 1 | -1) =>
    reader.takeAdjacent(/[\s,]*\(/y) ? beyond(reader.number(), direction) : reader.number();
  const isOpen = reader.takeAdjacent(/\s*(?=\()/y) !== undefined;
  const first = bound(1);
  const isAlone = !reader.isFirstDialect && !isOpen && reader.takeAdjacent(/\s*(?=])/y) !== undefined;
  const second = isAlone ? first : bound(-1);
  if (reader.takeAdjacent(/[\s,]*]/y))
    return rangeClause(reader.field(mention, "NUMERIC"), { min: first, max: second });
  const [radius, unit] = [reader.number(), reader.requireTerm()];
  reader.expect("]");
  return circleClause(reader.field(mention, "GEO"), { longitude: first, latitude: second }, radius, unit);
}
