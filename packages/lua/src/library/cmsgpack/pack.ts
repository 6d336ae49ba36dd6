import { argumentError } from "../../runtime/arguments.js";
import { spend } from "../../runtime/budget.js";
import { LuaTable } from "../../runtime/table.js";
import type { LuaValue } from "../../runtime/values.js";
import { ByteWriter } from "../bytes.js";
import { measureSequence } from "../sequence.js";
import { Marker } from "./markers.js";

/** A table nested this deep is packed as nil, which is also what ends a cycle. */
const TABLE_DEPTH_MAX = 16;
const STEPS_PER_VALUE = 8;

/** Writes an integer in the narrowest kind of a family, whose first kind has this marker and size. */
function packSized(output: ByteWriter, value: number, firstMarker: Marker, firstSize: number): void {
  const range = value < 0 ? -2 * value - 1 : value;
  let marker = firstMarker;
  let size = firstSize;
  for (; size < 8 && range >= 256 ** size; size *= 2) marker++;
  output.byte(marker);
  output.integer(value, size);
}

function packNumber(output: ByteWriter, value: number): void {
  if (!Number.isInteger(value) || value >= 2 ** 63 || value < -(2 ** 63)) {
    const isSingle = Math.fround(value) === value;
    output.byte(isSingle ? Marker.Float32 : Marker.Float64);
    output.float(value, isSingle ? 4 : 8);
  } else if (value >= -32 && value < 128) {
    output.byte(value & 0xff);
  } else {
    packSized(output, value, value < 0 ? Marker.Int8 : Marker.Uint8, 1);
  }
}

function packTable(output: ByteWriter, table: LuaTable, depth: number): void {
  const sequence = measureSequence(table);
  const isArray = sequence !== undefined && sequence.count === sequence.last;
  let count = 0;
  for (let at = table.advance(-1); at >= 0; at = table.advance(at)) count++;
  if (count < 16) output.byte((isArray ? Marker.FixArray : Marker.FixMap) + count);
  else packSized(output, count, isArray ? Marker.Array16 : Marker.Map16, 2);
  if (isArray) {
    for (let index = 1; index <= count; index++) packValue(output, table.get(index), depth);
    return;
  }
  for (let at = table.advance(-1); at >= 0; at = table.advance(at)) {
    packValue(output, table.keyAt(at), depth);
    packValue(output, table.valueAt(at), depth);
  }
}

function packValue(output: ByteWriter, value: LuaValue, depth: number): void {
  spend(STEPS_PER_VALUE);
  if (typeof value === "string") {
    if (value.length < 32) output.byte(Marker.FixString + value.length);
    else packSized(output, value.length, Marker.String8, 1);
    output.text(value);
  } else if (typeof value === "number") {
    packNumber(output, value);
  } else if (typeof value === "boolean") {
    output.byte(value ? Marker.True : Marker.False);
  } else if (value instanceof LuaTable && depth < TABLE_DEPTH_MAX) {
    packTable(output, value, depth + 1);
  } else {
    output.byte(Marker.Nil);
  }
}

export function pack(...values: LuaValue[]): string {
  if (values.length === 0) throw argumentError(0, "MessagePack pack needs input.");
  const output = new ByteWriter();
  for (const value of values) packValue(output, value, 0);
  return output.finish();
}
