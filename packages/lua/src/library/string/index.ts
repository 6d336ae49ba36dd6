import { NATIVE_VALUES_MAX } from "../../limits.js";
import { argumentError, checkFunction, checkInteger, checkString } from "../../runtime/arguments.js";
import { reserve, reserveString, spend } from "../../runtime/budget.js";
import { runtimeError } from "../../runtime/error.js";
import { stringMetatable } from "../../runtime/metatables.js";
import { flatten } from "../../runtime/operators.js";
import { LuaTable } from "../../runtime/table.js";
import type { LuaResult, LuaValue } from "../../runtime/values.js";
import { format } from "./format.js";
import { find, gmatch, gsub, match } from "./search.js";

/** A negative position counts from the end. */
const fromStart = (position: number, length: number): number =>
  position < 0 ? Math.max(length + position + 1, 0) : position;

function sub(text: LuaValue, from: LuaValue, to: LuaValue): string {
  const subject = checkString(text, 1);
  const first = fromStart(checkInteger(from, 2), subject.length);
  return subject.slice(Math.max(first, 1) - 1, fromStart(checkInteger(to, 3, -1), subject.length));
}

function byte(text: LuaValue, from: LuaValue, to: LuaValue): LuaResult {
  const subject = checkString(text, 1);
  const position = fromStart(checkInteger(from, 2, 1), subject.length);
  const first = Math.max(position, 1);
  const last = Math.min(fromStart(checkInteger(to, 3, position), subject.length), subject.length);
  if (first === last) return subject.charCodeAt(first - 1);
  if (last - first + 3 >= NATIVE_VALUES_MAX) throw runtimeError("stack overflow (string slice too long)");
  const codes: number[] = [];
  for (let at = first; at <= last; at++) codes.push(subject.charCodeAt(at - 1));
  spend(codes.length);
  return codes;
}

function char(...codes: LuaValue[]): string {
  let text = "";
  for (let at = 0; at < codes.length; at++) {
    const code = checkInteger(codes[at], at + 1) | 0;
    if (code < 0 || code > 255) throw argumentError(at + 1, "invalid value");
    text += String.fromCharCode(code);
  }
  return flatten(text);
}

function rep(text: LuaValue, count: LuaValue): string {
  const piece = checkString(text, 1);
  const times = Math.max(checkInteger(count, 2) | 0, 0);
  reserveString(piece.length * times);
  return flatten(piece.repeat(times));
}

/** Changes a copy of a string's bytes. */
function withBytes(subject: string, change: (bytes: Buffer) => void): string {
  reserve(2 * subject.length);
  const bytes = Buffer.from(subject, "latin1");
  change(bytes);
  return bytes.toString("latin1");
}

const NOT_ASCII = /[\x80-\xff]/;
const LETTERS = 26;
const CASE_BIT = 32;

/** Only ASCII letters have a case. */
function changeCase(text: LuaValue, toUpper: boolean): string {
  const subject = checkString(text, 1);
  reserve(subject.length);
  if (!NOT_ASCII.test(subject)) return toUpper ? subject.toUpperCase() : subject.toLowerCase();
  const first = (toUpper ? "a" : "A").charCodeAt(0);
  return withBytes(subject, (bytes) => {
    for (let at = 0; at < bytes.length; at++)
      if (bytes[at] >= first && bytes[at] < first + LETTERS) bytes[at] ^= CASE_BIT;
  });
}

/** Neither Redis nor Onelane will load a dumped function, so a dump is only the signature that marks one. */
function dump(callee: LuaValue): string {
  checkFunction(callee, 1);
  return "\x1bLuaQ";
}

export const string = LuaTable.fromLibrary({
  byte,
  char,
  dump,
  find,
  format,
  gfind: gmatch,
  gmatch,
  gsub,
  len: (text) => checkString(text, 1).length,
  lower: (text) => changeCase(text, false),
  match,
  rep,
  reverse: (text) => withBytes(checkString(text, 1), (bytes) => bytes.reverse()),
  sub,
  upper: (text) => changeCase(text, true),
});

stringMetatable.set("__index", string);
stringMetatable.isReadOnly = true;
string.isReadOnly = true;
