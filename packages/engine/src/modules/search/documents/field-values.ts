// What a document holds for each type of field. Each function throws a ReplyError for a value that does not fit.
import { clip } from "../../../base/protocol/errors.js";
import { parseDouble } from "../../../base/text/doubles.js";
import { isOnMap, scoreAt } from "../../../data/geo/grid.js";
import { toDouble } from "../../json/values/numbers.js";
import { isNumber, type Json, jsonTypeOf } from "../../json/values/value.js";
import { failure } from "../errors.js";
import type { Field, VectorField } from "../schema/schema.js";
import { parsePoint } from "../text/points.js";
import { blobBytesOf, type Vector, vectorFromBlob, vectorFromJson } from "./vectors.js";

const misfit = (value: Json, { type }: Field) =>
  failure(`Invalid JSON type: ${jsonTypeOf(value)} type cannot represent a ${type} field`);

/** A path may match several values, or one array of them. Nulls are skipped. */
function itemsOf(values: readonly Json[]): readonly Json[] {
  if (values.length === 1 && typeof values[0] === "string") return values;
  return (values.length === 1 && Array.isArray(values[0]) ? values[0] : values).filter((item) => item !== null);
}

export function textsOf(values: readonly Json[], field: Field): string[] {
  return itemsOf(values).map((item) => {
    if (typeof item === "string") return item;
    // As in Redis, a boolean is a tag only if it is the one value at its path.
    if (field.type === "TAG" && typeof item === "boolean" && values.length === 1 && values[0] === item)
      return String(item);
    throw misfit(item, field);
  });
}

export function numbersOf(values: readonly Json[], field: Field): number[] {
  return itemsOf(values).map((item) => {
    if (isNumber(item)) return toDouble(item);
    if (typeof item !== "string" || field.location.path !== undefined) throw misfit(item, field);
    const value = parseDouble(item);
    if (value === undefined) throw failure(`Invalid numeric value: '${clip(item)}'`);
    return value;
  });
}

/** Each place is given as the score that GEOADD would give it. */
export function placesOf(values: readonly Json[], field: Field): number[] {
  return textsOf(values, field).map((text) => {
    const point = parsePoint(text);
    if (point === undefined || !isOnMap(point)) throw failure(`Invalid geo string: '${clip(text)}'`);
    return scoreAt(point);
  });
}

export function vectorsOf(values: readonly Json[], field: VectorField): Vector[] {
  // A path such as `$.v[*]` matches the numbers of one vector.
  const items = isNumber(values[0]) ? [[...values]] : values.filter((value) => value !== null);
  return items.map((item) => {
    if (typeof item === "string" && field.location.path === undefined) {
      const vector = vectorFromBlob(item, field);
      if (vector !== undefined) return vector;
      throw failure(`Could not add vector with blob size ${item.length} (expected size ${blobBytesOf(field)})`);
    }
    const vector = Array.isArray(item) ? vectorFromJson(item, field) : undefined;
    if (vector === undefined)
      throw failure(`Invalid vector: expected ${field.dimensions} ${field.elementType} numbers`);
    return vector;
  });
}
