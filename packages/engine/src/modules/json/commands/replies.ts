// JSON values as RESP's own types.

import { err } from "../../../base/protocol/errors.js";
import { Double, mapReply, type Reply, Status } from "../../../base/protocol/reply.js";
import { keyword } from "../../../base/text/bytes.js";
import { INT64_MAX } from "../../../base/text/integers.js";
import { toDouble } from "../values/numbers.js";
import { isInteger, isNumber, isParent, type Json, type JsonNumber, type JsonObject } from "../values/value.js";
import type { JsonAccess } from "./access.js";

export const NOT_ON_RESP2 = err("FORMAT argument is not supported on RESP2");

const MARKS = { array: new Status("["), object: new Status("{"), true: new Status("true"), false: new Status("false") };

/** "text" is the default format, which JSON.GET calls STRING and JSON.ARRPOP calls STRINGS. */
export type Format = "text" | "expand1" | "expand";

export function formatArg(text: string, nameOfText: "string" | "strings"): Format {
  const word = keyword(text);
  if (word === "expand" || word === "expand1") return word;
  if (word !== nameOfText) throw err("wrong reply format");
  return "text";
}

/** RESP's integers have a sign, so one beyond 2^63 goes as a double. */
export const numberReply = (value: JsonNumber): Reply =>
  isInteger(value) && value <= INT64_MAX ? value : new Double(toDouble(value));

function membersOf(object: JsonObject, convert: (value: Json) => Reply, items: Reply[] = []): Reply[] {
  object.visitMembers((value, name) => items.push(name, convert(value)));
  return items;
}

function expand(value: Json): Reply {
  if (isNumber(value)) return numberReply(value);
  if (!isParent(value)) return value;
  return Array.isArray(value) ? value.map(expand) : mapReply(membersOf(value, expand));
}

function mark(value: Json): Reply {
  if (typeof value === "boolean") return MARKS[`${value}`];
  if (!isParent(value)) return expand(value);
  return Array.isArray(value) ? [MARKS.array, ...value.map(mark)] : membersOf(value, mark, [MARKS.object]);
}

export function formatted(access: JsonAccess, value: Json, format: Format): Reply {
  if (format === "text") return access.format(value);
  access.reserve(access.measure(value));
  return format === "expand1" && isParent(value) ? access.format(value) : expand(value);
}

/** JSON.RESP's form, in which the first item of a list says whether it is an array or an object. */
export function marked(access: JsonAccess, value: Json): Reply {
  access.reserve(access.measure(value));
  return mark(value);
}
