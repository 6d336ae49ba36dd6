import { DICT_ROW_BYTES } from "../../../base/structures/dict.js";
import { stringBytes } from "../../../base/text/bytes.js";
import { formatScalar, quotedLength } from "./format.js";
import { childCount, isParent, type Json, type Parent, SEARCHED_MEMBERS_MAX, WholeFloat } from "./value.js";

export const SLOT_BYTES = 8;
const ARRAY_BYTES = 48;
const OBJECT_BYTES = 96;
const INDEX_BYTES = 512;
/** A number that V8 cannot keep in its slot. */
const BOXED_BYTES = 16;
const WHOLE_FLOAT_BYTES = 48;

/** The size of some values, or the amount by which a change alters it. A `sign` of -1 subtracts. */
export class Size {
  /** An estimate of the memory. */
  bytes = 0;
  /** The exact length of the compact text, which an RDB file states before the text. */
  textBytes = 0;

  addValue(value: Json, sign = 1): this {
    if (typeof value === "string") return this.add(stringBytes(value), quotedLength(value), sign);
    if (!isParent(value)) {
      const isBoxed = typeof value === "bigint" || (typeof value === "number" && value !== (value | 0));
      const bytes = value instanceof WholeFloat ? WHOLE_FLOAT_BYTES : isBoxed ? BOXED_BYTES : 0;
      return this.add(bytes, formatScalar(value).length, sign);
    }
    if (Array.isArray(value)) for (const item of value) this.addValue(item, sign);
    else value.visitMembers((child, name) => this.addMember(name, child, sign));
    return this.addFrame(value, childCount(value), sign);
  }

  addMember(name: string, value: Json, sign = 1): this {
    return this.add(stringBytes(name), quotedLength(name) + ":".length, sign).addValue(value, sign);
  }

  /** Adds the change in a parent's own size when it gains `by` children. Call it before the change. */
  addGrowth(parent: Parent, by: number): this {
    const count = childCount(parent);
    return this.addFrame(parent, count, -1).addFrame(parent, count + by, 1);
  }

  /** Adds a parent's own size, without its children: slots, brackets and commas. */
  private addFrame(parent: Parent, count: number, sign: number): this {
    const indexBytes = count > SEARCHED_MEMBERS_MAX ? INDEX_BYTES + count * DICT_ROW_BYTES : 0;
    const bytes = Array.isArray(parent)
      ? ARRAY_BYTES + count * SLOT_BYTES
      : OBJECT_BYTES + 2 * count * SLOT_BYTES + indexBytes;
    return this.add(bytes, "[]".length + Math.max(count - 1, 0), sign);
  }

  add(bytes: number, textBytes: number, sign: number): this {
    this.bytes += sign * bytes;
    this.textBytes += sign * textBytes;
    return this;
  }
}

export const sizeOf = (value: Json) => new Size().addValue(value);
