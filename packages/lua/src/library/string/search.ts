// find, match, gmatch and gsub.
import { argumentError, checkInteger, checkString } from "../../runtime/arguments.js";
import { spend } from "../../runtime/budget.js";
import { callBack } from "../../runtime/calls.js";
import { runtimeError } from "../../runtime/error.js";
import { getWithHandlers } from "../../runtime/indexing.js";
import { LuaTable } from "../../runtime/table.js";
import {
  firstOf,
  isTruthy,
  type LuaFunction,
  type LuaResult,
  type LuaValue,
  NO_VALUES,
  toText,
  typeName,
} from "../../runtime/values.js";
import { TextBuilder } from "../text-builder.js";
import { cached } from "./cache.js";
import { Pattern } from "./pattern.js";

const HAS_SPECIALS = /^[^\0^$*+?.([%-]*[$^*+?.([%-]/;

function startOffset(subject: string, init: LuaValue): number {
  const position = checkInteger(init, 3, 1);
  return Math.max(0, Math.min(position < 0 ? subject.length + position : position - 1, subject.length));
}

const isAnchored = (source: string): boolean => source.charCodeAt(0) === 94;
const withoutAnchor = cached((source) => new Pattern(isAnchored(source) ? source.slice(1) : source));
/** To `gmatch`, "^" is an ordinary character. */
const asWritten = cached((source) => new Pattern(source));

function searchOnce(subject: string, source: string, offset: number): Pattern | undefined {
  const pattern = withoutAnchor(source);
  return pattern.search(subject, offset, isAnchored(source) ? offset : subject.length) ? pattern : undefined;
}

const capturesOf = (pattern: Pattern, subject: string): LuaResult =>
  pattern.captureCount > 1 ? pattern.collect(subject) : pattern.capture(subject, 0);

export function find(text: LuaValue, sought: LuaValue, init: LuaValue, isPlain: LuaValue): LuaResult {
  const subject = checkString(text, 1);
  const source = checkString(sought, 2);
  const offset = startOffset(subject, init);
  if (isTruthy(isPlain) || !HAS_SPECIALS.test(source)) {
    const start = subject.indexOf(source, offset);
    spend(source.length + (((start < 0 ? subject.length : start) - offset) >> 2));
    return start < 0 ? undefined : [start + 1, start + source.length];
  }
  const pattern = searchOnce(subject, source, offset);
  if (!pattern) return undefined;
  const values = pattern.collect(subject, pattern.captureCount, 2);
  values[0] = pattern.start + 1;
  values[1] = pattern.end;
  return values;
}

export function match(text: LuaValue, sought: LuaValue, init: LuaValue): LuaResult {
  const subject = checkString(text, 1);
  const pattern = searchOnce(subject, checkString(sought, 2), startOffset(subject, init));
  return pattern && capturesOf(pattern, subject);
}

export function gmatch(text: LuaValue, sought: LuaValue): LuaFunction {
  const subject = checkString(text, 1);
  const pattern = asWritten(checkString(sought, 2));
  let offset = 0;
  return () => {
    if (!pattern.search(subject, offset, subject.length)) return NO_VALUES;
    offset = Math.max(pattern.end, pattern.start + 1);
    return capturesOf(pattern, subject);
  };
}

function addExpanded(output: TextBuilder, template: string, pattern: Pattern, subject: string): void {
  let copied = 0;
  for (let at = template.indexOf("%"); at >= 0; at = template.indexOf("%", copied)) {
    output.add(template.slice(copied, at));
    const escaped = template[at + 1] ?? "\0";
    if (escaped === "0") output.add(subject.slice(pattern.start, pattern.end));
    else output.add(escaped > "0" && escaped <= "9" ? `${pattern.capture(subject, Number(escaped) - 1)}` : escaped);
    copied = at + 2;
  }
  output.add(template.slice(copied));
}

/** An `__index` function must see native code as its caller. */
const lookUp = (table: LuaTable, key: LuaValue): LuaValue =>
  table.metatable ? firstOf(callBack(getWithHandlers, [table, key])) : table.get(key);

/** What a table or a function gives for the latest match, or undefined to keep the match. */
function lookUpReplacement(replacer: LuaValue, pattern: Pattern, subject: string): string | undefined {
  const value =
    replacer instanceof LuaTable
      ? lookUp(replacer, pattern.capture(subject, 0))
      : firstOf(callBack(replacer, pattern.collect(subject)));
  const text = toText(value);
  if (text === undefined && isTruthy(value)) throw runtimeError(`invalid replacement value (a ${typeName(value)})`);
  return text;
}

export function gsub(text: LuaValue, sought: LuaValue, replacer: LuaValue, limit: LuaValue): LuaResult {
  const subject = checkString(text, 1);
  const source = checkString(sought, 2);
  const countMax = Math.min(
    checkInteger(limit, 4, subject.length + 1) | 0,
    isAnchored(source) ? 1 : subject.length + 1,
  );
  const template = toText(replacer);
  if (template === undefined && typeof replacer !== "function" && !(replacer instanceof LuaTable)) {
    throw argumentError(3, "string/function/table expected");
  }
  const pattern = withoutAnchor(source);
  const isLiteral = template !== undefined && !template.includes("%");
  spend(template === undefined ? 0 : template.length >> 4);
  const output = new TextBuilder();
  let count = 0;
  let copied = 0;
  for (
    let offset = 0;
    count < countMax && pattern.search(subject, offset, isAnchored(source) ? 0 : subject.length);
    count++
  ) {
    // A function may use the same pattern, so the bounds are read before it runs.
    const { start, end } = pattern;
    output.add(subject.slice(copied, start));
    if (isLiteral) output.add(template);
    else if (template !== undefined) addExpanded(output, template, pattern, subject);
    else output.add(lookUpReplacement(replacer, pattern, subject) ?? subject.slice(start, end));
    copied = end;
    offset = Math.max(end, start + 1);
  }
  if (count === 0) return [subject, 0];
  output.add(subject.slice(copied));
  return [output.finish(), count];
}
