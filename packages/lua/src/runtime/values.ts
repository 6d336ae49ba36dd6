import { numberToString } from "../numbers/format.js";
import { parseNumber } from "../numbers/parse.js";
import { spend } from "./budget.js";
import type { LuaTable } from "./table.js";

/** `undefined` is nil, and a string holds one byte in each character. */
export type LuaValue = undefined | boolean | number | string | LuaTable | LuaFunction | LuaOpaque;
/** One value as itself; none or several as an array, which its receiver must not change. */
export type LuaResult = LuaValue | readonly LuaValue[];
export type LuaFunction = (...args: LuaValue[]) => LuaResult;

/** A value with nothing but an identity: a coroutine, or `cjson.null`. */
export class LuaOpaque {
  constructor(readonly type: "thread" | "userdata") {}
}

export const NO_VALUES: readonly LuaValue[] = [];

export const isList = Array.isArray as (result: LuaResult) => result is readonly LuaValue[];
export const firstOf = (result: LuaResult): LuaValue => (isList(result) ? result[0] : result);
export const isTruthy = (value: LuaValue): boolean => value !== undefined && value !== false;

export function typeName(value: LuaValue): string {
  if (typeof value === "string") return "string";
  if (typeof value === "number") return "number";
  if (typeof value === "object") return value instanceof LuaOpaque ? value.type : "table";
  return value === undefined ? "nil" : typeof value;
}

/** A number, or the number that a string spells. */
export function toNumber(value: LuaValue): number | undefined {
  if (typeof value === "number") return value;
  if (typeof value !== "string") return undefined;
  spend(value.length);
  return parseNumber(value);
}

/** A string, or a number written out. */
export function toText(value: LuaValue): string | undefined {
  if (typeof value === "string") return value;
  return typeof value === "number" ? numberToString(value) : undefined;
}
