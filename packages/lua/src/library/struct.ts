// Packs values as C structures, with the sizes of a little-endian 64-bit machine.
import { NATIVE_VALUES_MAX } from "../limits.js";
import { toInteger64 } from "../numbers/integers.js";
import { argumentError, checkInteger, checkNumber, checkString } from "../runtime/arguments.js";
import { spend } from "../runtime/budget.js";
import { runtimeError } from "../runtime/error.js";
import { type LuaValue, toNumber } from "../runtime/values.js";
import { ByteWriter, readFloat, readInteger } from "./bytes.js";
import { beforeZeroByte } from "./string/pattern.js";

const SIZES = new Map(Object.entries({ b: 1, B: 1, h: 2, H: 2, l: 8, L: 8, T: 8, f: 4, d: 8, x: 1, s: 0 }));
const INTEGER_BYTES_MAX = 32;
const COUNT_MAX = 2 ** 31 - 1;

/** Steps through the fields of a format, taking in the options between them. */
class Fields {
  letter = "";
  size = 0;
  isLittleEndian = true;
  private alignment = 1;
  private at = 0;
  private readonly format: string;

  constructor(format: LuaValue) {
    this.format = beforeZeroByte(checkString(format, 1));
  }

  next(): boolean {
    while (this.at < this.format.length) {
      spend(10);
      this.letter = this.format[this.at++];
      const size = this.readSize();
      if (size !== undefined) {
        this.size = size;
        return true;
      }
      this.applyOption();
    }
    return false;
  }

  /** The bytes that align this field when it would start at `offset`. */
  padding(offset: number): number {
    if (this.size === 0 || this.letter === "c") return 0;
    const unit = Math.min(this.size, this.alignment);
    return (unit - (offset & (unit - 1))) & (unit - 1);
  }

  private readSize(): number | undefined {
    if (this.letter === "c") return this.readCount(1);
    if (this.letter !== "i" && this.letter !== "I") return SIZES.get(this.letter);
    const size = this.readCount(4);
    if (size > INTEGER_BYTES_MAX)
      throw runtimeError(`integral size ${size} is larger than limit of ${INTEGER_BYTES_MAX}`);
    return size;
  }

  private readCount(fallback: number): number {
    const start = this.at;
    while (this.format[this.at] >= "0" && this.format[this.at] <= "9") this.at++;
    const count = this.at > start ? Number(this.format.slice(start, this.at)) : fallback;
    if (count > COUNT_MAX) throw runtimeError("integral size overflow");
    return count;
  }

  private applyOption(): void {
    const { letter } = this;
    if (letter === "<" || letter === ">") {
      this.isLittleEndian = letter === "<";
    } else if (letter === "!") {
      this.alignment = this.readCount(8);
      if (!Number.isInteger(Math.log2(this.alignment)))
        throw runtimeError(`alignment ${this.alignment} is not a power of 2`);
    } else if (letter !== " ") {
      throw argumentError(1, `invalid format option '${letter}'`);
    }
  }
}

function packField(
  output: ByteWriter,
  { letter, size, isLittleEndian }: Fields,
  value: LuaValue,
  position: number,
): void {
  if (letter === "f" || letter === "d") {
    output.float(checkNumber(value, position), size, isLittleEndian);
  } else if (letter === "c" || letter === "s") {
    const text = checkString(value, position);
    // Redis blames the argument after the short one.
    if (text.length < size) throw argumentError(position + 1, "string too short");
    output.text(size === 0 ? text : text.slice(0, size));
    if (letter === "s") output.byte(0);
  } else {
    const number = checkNumber(value, position);
    output.integer(Number.isSafeInteger(number) ? number : toInteger64(number, false), size, isLittleEndian);
  }
}

function pack(...args: LuaValue[]): string {
  const output = new ByteWriter();
  let used = 1;
  for (const fields = new Fields(args[0]); fields.next(); ) {
    output.integer(0, fields.padding(output.length));
    if (fields.letter === "x") output.byte(0);
    // The C library pushes a nil after the arguments, so a missing one is reported as nil.
    else if (used === args.length) throw missingValue(fields.letter, used + 1);
    else packField(output, fields, args[used++], used);
  }
  return output.finish();
}

const missingValue = (letter: string, position: number) =>
  argumentError(position, `${letter === "c" || letter === "s" ? "string" : "number"} expected, got nil`);

function unpack(format: LuaValue, packed: LuaValue, start: LuaValue): LuaValue[] {
  const fields = new Fields(format);
  const data = checkString(packed, 2);
  let offset = checkInteger(start, 3, 1) - 1;
  if (offset === -1) throw argumentError(3, "offset must be 1 or greater");
  const values: LuaValue[] = [];
  const need = (size: number): number => {
    if (offset < 0 || size < 0 || offset + size > data.length) throw argumentError(2, "data string too short");
    return size;
  };
  while (fields.next()) {
    const { letter, isLittleEndian } = fields;
    offset += fields.padding(offset);
    let size = need(fields.size);
    if (values.length >= NATIVE_VALUES_MAX) throw runtimeError("stack overflow (too many results)");
    if (letter === "f" || letter === "d") {
      values.push(readFloat(data, offset, size, isLittleEndian));
    } else if (letter === "c") {
      size ||= need(previousSize(values.pop()));
      values.push(data.slice(offset, offset + size));
    } else if (letter === "s") {
      size = data.indexOf("\0", offset) + 1 - offset;
      if (size <= 0) throw runtimeError("unfinished string in data");
      spend(size >> 4);
      values.push(data.slice(offset, offset + size - 1));
    } else if (letter !== "x") {
      values.push(readInteger(data, offset, size, letter >= "a", isLittleEndian));
    }
    offset += size;
  }
  return [...values, offset + 1];
}

function previousSize(value: LuaValue): number {
  const size = toNumber(value);
  if (size === undefined) throw runtimeError("format 'c0' needs a previous size");
  return Math.trunc(size) || 0;
}

function size(format: LuaValue): number {
  let total = 0;
  for (const fields = new Fields(format); fields.next(); total += fields.padding(total) + fields.size) {
    if (fields.letter === "s") throw argumentError(1, "option 's' has no fixed size");
    if (fields.letter === "c" && fields.size === 0) throw argumentError(1, "option 'c0' has no fixed size");
  }
  return total;
}

export const struct = { pack, unpack, size };
