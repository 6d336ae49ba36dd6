import { DATA_DEPTH_MAX } from "../../limits.js";
import { formatSignificant, numberToString } from "../../numbers/format.js";
import { spend } from "../../runtime/budget.js";
import { runtimeError } from "../../runtime/error.js";
import { LuaTable } from "../../runtime/table.js";
import { isTruthy, type LuaValue, typeName } from "../../runtime/values.js";
import { ByteWriter } from "../bytes.js";
import { measureSequence } from "../sequence.js";
import { ARRAY_MARK, JSON_NULL, type Settings } from "./settings.js";
import { Byte } from "./syntax.js";

/** For each byte, its escape if it needs one. */
const ESCAPES = Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (character === "/") return "\\/";
  if (character === "\x7f") return "\\u007f";
  const written = JSON.stringify(character).slice(1, -1);
  return written === character ? undefined : written;
});

const NEEDS_ESCAPE = /["\\/]|[^ -~\x80-\xff]/;
const SHORT_STRING_LENGTH_MAX = 64;
/** A longer string is written in pieces, between which it can be interrupted. */
const PIECE_LENGTH = 4096;
const STEPS_PER_VALUE = 16;
const DEFAULT_PRECISION = 14;
const refusal = (value: LuaValue, reason: string) => runtimeError(`Cannot serialise ${typeName(value)}: ${reason}`);

class Encoder {
  readonly output = new ByteWriter();

  constructor(private readonly settings: Settings) {}

  value(value: LuaValue, depth: number): void {
    spend(STEPS_PER_VALUE);
    if (typeof value === "string") this.string(value);
    else if (typeof value === "number") this.writeNumber(value);
    else if (value instanceof LuaTable) this.table(value, depth + 1);
    else if (typeof value === "boolean") this.output.text(value ? "true" : "false");
    else if (value === undefined || value === JSON_NULL) this.output.text("null");
    else throw refusal(value, "type not supported");
  }

  private string(text: string): void {
    this.output.byte(Byte.Quote);
    if (text.length <= SHORT_STRING_LENGTH_MAX) this.output.escapedText(text, ESCAPES);
    else this.longString(text);
    this.output.byte(Byte.Quote);
  }

  private longString(text: string): void {
    for (let at = 0; at < text.length; at += PIECE_LENGTH) {
      const piece = text.slice(at, at + PIECE_LENGTH);
      spend(piece.length);
      if (NEEDS_ESCAPE.test(piece)) this.output.escapedText(piece, ESCAPES);
      else this.output.text(piece);
    }
  }

  private writeNumber(value: number): void {
    const isCount = (value | 0) === value && value > 0 && this.settings.precision === DEFAULT_PRECISION;
    if (isCount) this.output.digits(value | 0);
    else this.output.text(this.number(value));
  }

  private number(value: number): string {
    const { encodesInvalidNumbers, precision } = this.settings;
    if (!Number.isFinite(value) && encodesInvalidNumbers !== true) {
      if (encodesInvalidNumbers === "null") return "null";
      throw refusal(value, "must not be NaN or Inf");
    }
    return precision === DEFAULT_PRECISION ? numberToString(value) : formatSignificant(value, precision);
  }

  private table(table: LuaTable, depth: number): void {
    if (depth > this.settings.encodeDepthMax || depth > DATA_DEPTH_MAX) {
      throw runtimeError(`Cannot serialise, excessive nesting (${depth})`);
    }
    const { output } = this;
    const isMarked = isTruthy(table.metatable?.getField(ARRAY_MARK));
    const length = isMarked ? table.length : this.arrayLength(table);
    if (isMarked || length > 0) {
      output.byte(Byte.OpenBracket);
      for (let index = 1; index <= length; index++) {
        if (index > 1) output.byte(Byte.Comma);
        this.value(table.get(index), depth);
      }
      output.byte(Byte.CloseBracket);
      return;
    }
    this.object(table, depth);
  }

  private object(table: LuaTable, depth: number): void {
    const { array, entries } = table;
    const order = table.entryOrder();
    let count = 0;
    this.output.byte(Byte.OpenBrace);
    spend(array.length);
    for (let at = 0; at < array.length; at++)
      if (array[at] !== undefined) this.member(count++, at + 1, array[at], depth);
    for (const at of order) this.member(count++, entries[at], entries[at + 1], depth);
    this.output.byte(Byte.CloseBrace);
  }

  private member(nth: number, key: LuaValue, value: LuaValue, depth: number): void {
    if (typeof key !== "string" && typeof key !== "number") throw refusal(key, "table key must be a number or string");
    if (nth > 0) this.output.byte(Byte.Comma);
    this.string(typeof key === "string" ? key : this.number(key));
    this.output.byte(Byte.Colon);
    this.value(value, depth);
  }

  /** Zero for a table that is written as an object. */
  private arrayLength(table: LuaTable): number {
    const sequence = measureSequence(table);
    if (!sequence) return 0;
    const { sparseRatio, sparseSafeLength, convertsSparseArrays } = this.settings;
    const { count, last } = sequence;
    if (sparseRatio === 0 || last <= count * sparseRatio || last <= sparseSafeLength) return last;
    if (!convertsSparseArrays) throw refusal(table, "excessively sparse array");
    return 0;
  }
}

export function encodeJson(value: LuaValue, settings: Settings): string {
  const encoder = new Encoder(settings);
  encoder.value(value, 0);
  return encoder.output.finish();
}
