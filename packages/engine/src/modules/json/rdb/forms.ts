// The encodings in which RedisJSON has saved a document, up to 8.6.

import { toInteger } from "../../../base/text/integers.js";
import { check } from "../../../data/codec/format.js";
import type { Reading, Reserve } from "../../../data/codec/input.js";
import type { ModuleItems } from "../../../data/codec/modules.js";
import { checkUtf8, parseJson } from "../values/parse.js";
import { parseJsonPieces } from "../values/parse-pieces.js";
import { CHILDREN_MAX, type Json, JsonObject, NESTING_LIMIT, toFloat } from "../values/value.js";

const NODE = { null: 1, string: 2, float: 4, integer: 8, boolean: 16, object: 32, array: 64, member: 128 };
export const CHILD_BYTES = 64;

export function* readText(items: ModuleItems, reserve: Reserve): Reading<Json> {
  const text = yield* items.input.once(() => items.stringOrPieces());
  return typeof text === "string" ? parseJson(text, { reserve }) : yield* parseJsonPieces(text, { reserve });
}

/** A pre-release of RedisJSON 2.0 saved the names of a search index and a key after the document. */
export function* readTextWithIndex(items: ModuleItems, reserve: Reserve): Reading<Json> {
  const root = yield* readText(items, reserve);
  yield* items.input.once(() => {
    if (items.integer() > 0n) for (const _ of ["index", "key"]) items.string();
  });
  return root;
}

export function checkedText(text: string): string {
  checkUtf8(text);
  return text;
}

export function checkedFloat(value: number): Json {
  check(Number.isFinite(value), "a JSON number is not finite");
  return toFloat(value);
}

export function checkParent(depth: number, count: number): void {
  check(depth < NESTING_LIMIT && count <= CHILDREN_MAX, "a JSON document is too deep or too wide");
}

/** Version 1 saved each value as its kind and then its content. */
export function readTree(items: ModuleItems, reserve: Reserve, depth = 0): Json {
  reserve(CHILD_BYTES);
  const kind = Number(items.integer());
  if (kind === NODE.null) return null;
  if (kind === NODE.string) return checkedText(items.string());
  if (kind === NODE.float) return checkedFloat(items.double());
  if (kind === NODE.integer) return toInteger(BigInt.asIntN(64, items.integer()));
  if (kind === NODE.boolean) return items.string() === "1";
  check(kind === NODE.array || kind === NODE.object, "a JSON value is of an unknown kind");
  const count = Number(items.integer());
  checkParent(depth + 1, count);
  const parent = kind === NODE.array ? ([] as Json[]) : new JsonObject();
  for (let at = 0; at < count; at++) {
    if (Array.isArray(parent)) {
      parent.push(readTree(items, reserve, depth + 1));
    } else {
      check(Number(items.integer()) === NODE.member, "a JSON object has a value without a name");
      parent.set(checkedText(items.string()), readTree(items, reserve, depth + 1));
    }
  }
  return parent;
}
