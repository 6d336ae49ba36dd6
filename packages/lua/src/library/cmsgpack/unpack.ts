import { DATA_DEPTH_MAX, NATIVE_VALUES_MAX } from "../../limits.js";
import { checkInteger, checkString } from "../../runtime/arguments.js";
import { spend } from "../../runtime/budget.js";
import { LuaError, runtimeError } from "../../runtime/error.js";
import { keyFault } from "../../runtime/indexing.js";
import { LuaTable } from "../../runtime/table.js";
import type { LuaValue } from "../../runtime/values.js";
import { readFloat, readInteger } from "../bytes.js";
import { Marker } from "./markers.js";

const STEPS_PER_VALUE = 12;
const tooMany = () =>
  runtimeError("stack overflow (too many return values at once; use unpack_one or unpack_limit instead.)");

class Unpacker {
  constructor(
    private readonly data: string,
    public offset: number,
  ) {}

  values(countMax: number): LuaValue[] {
    const values: LuaValue[] = [];
    while (this.offset < this.data.length && values.length < countMax) {
      if (values.push(this.value(0)) >= NATIVE_VALUES_MAX) throw tooMany();
    }
    return values;
  }

  private value(depth: number): LuaValue {
    spend(STEPS_PER_VALUE);
    if (depth > DATA_DEPTH_MAX) throw tooMany();
    const marker = this.data.charCodeAt(this.take(1));
    if (marker < Marker.FixMap) return marker;
    if (marker < Marker.FixArray) return this.map(marker - Marker.FixMap, depth);
    if (marker < Marker.FixString) return this.array(marker - Marker.FixArray, depth);
    if (marker < Marker.Nil) return this.string(marker - Marker.FixString);
    if (marker >= Marker.NegativeFixInt) return marker - 256;
    if (marker >= Marker.Map16) return this.map(this.integer(2 << (marker - Marker.Map16)), depth);
    if (marker >= Marker.Array16) return this.array(this.integer(2 << (marker - Marker.Array16)), depth);
    if (marker >= Marker.String8) return this.string(this.integer(1 << (marker - Marker.String8)));
    return this.scalar(marker);
  }

  private scalar(marker: number): LuaValue {
    if (marker === Marker.Nil) return undefined;
    if (marker === Marker.False || marker === Marker.True) return marker === Marker.True;
    if (marker < Marker.Float32 || marker > Marker.Int64) throw runtimeError("Bad data format in input.");
    if (marker >= Marker.Int8) return this.integer(1 << (marker - Marker.Int8), true);
    // Redis reads an unsigned 64-bit integer as a signed one.
    if (marker >= Marker.Uint8) return this.integer(1 << (marker - Marker.Uint8), marker === Marker.Int8 - 1);
    const size = marker === Marker.Float32 ? 4 : 8;
    return readFloat(this.data, this.take(size), size);
  }

  /** Consumes bytes, and returns where they start. */
  private take(size: number): number {
    if (this.offset + size > this.data.length) throw runtimeError("Missing bytes in input.");
    this.offset += size;
    return this.offset - size;
  }

  private integer(size: number, isSigned = false): number {
    return readInteger(this.data, this.take(size), size, isSigned);
  }

  private string(length: number): string {
    return this.data.slice(this.take(length), this.offset);
  }

  private array(length: number, depth: number): LuaTable {
    const table = new LuaTable();
    for (let index = 1; index <= length; index++) table.set(index, this.value(depth + 1));
    return table;
  }

  private map(size: number, depth: number): LuaTable {
    const table = new LuaTable();
    for (let left = size; left > 0; left--) {
      const key = this.value(depth + 1);
      const value = this.value(depth + 1);
      const fault = keyFault(key);
      if (fault) throw new LuaError(fault);
      table.set(key, value);
    }
    return table;
  }
}

export function unpack(packed: LuaValue): LuaValue[] {
  return new Unpacker(checkString(packed, 1), 0).values(Number.POSITIVE_INFINITY);
}

/** Returns the offset of the next value, or -1 at the end, and then the values. */
function unpackSome(packed: LuaValue, limit: number, offset: number): LuaValue[] {
  if (limit === 0 && offset === 0) return unpack(packed);
  const data = checkString(packed, 1);
  // Redis prints the length where it means the limit.
  if (offset < 0 || limit < 0)
    throw runtimeError(`Invalid request to unpack with offset of ${offset} and limit of ${data.length}.`);
  if (offset > data.length) throw runtimeError(`Start offset ${offset} greater than input length ${data.length}.`);
  const unpacker = new Unpacker(data, offset);
  const values = unpacker.values(limit);
  return [unpacker.offset === data.length ? -1 : unpacker.offset, ...values];
}

export const unpackOne = (packed: LuaValue, offset: LuaValue): LuaValue[] =>
  unpackSome(packed, 1, checkInteger(offset, 2, 0));

export const unpackLimit = (packed: LuaValue, limit: LuaValue, offset: LuaValue): LuaValue[] =>
  unpackSome(packed, checkInteger(limit, 2), checkInteger(offset, 3, 0));
