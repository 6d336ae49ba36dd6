// How the bytes of a hash's field or a query's parameter, or a JSON array, become a vector.
import { FLOAT_FORMATS, fromShortBits, round } from "../../json/values/narrow-floats.js";
import { toDouble } from "../../json/values/numbers.js";
import { isNumber, type Json } from "../../json/values/value.js";
import { ELEMENT_BYTES, type ElementType, type VectorField } from "../schema/schema.js";

/** Every type but FLOAT64 fits in 32-bit floats without loss. */
export type Vector = Float32Array | Float64Array;

export const blobBytesOf = ({ dimensions, elementType }: VectorField) => dimensions * ELEMENT_BYTES[elementType];

const fromShorts = (format: "fp16" | "bf16") => (buffer: ArrayBufferLike, length: number) =>
  Float32Array.from(new Uint16Array(buffer, 0, length), (bits) => fromShortBits(bits, FLOAT_FORMATS[format]));

const DECODERS: Record<ElementType, (buffer: ArrayBufferLike, length: number) => Vector> = {
  FLOAT32: (buffer, length) => new Float32Array(buffer, 0, length),
  FLOAT64: (buffer, length) => new Float64Array(buffer, 0, length),
  FLOAT16: fromShorts("fp16"),
  BFLOAT16: fromShorts("bf16"),
  INT8: (buffer, length) => Float32Array.from(new Int8Array(buffer, 0, length)),
  UINT8: (buffer, length) => Float32Array.from(new Uint8Array(buffer, 0, length)),
};

let scratch = Buffer.alloc(0);

/**
 * Undefined if the blob has the wrong length. The vector is valid only until the next call, since a new buffer for each
 * document would set off full garbage collections.
 */
export function vectorFromBlob(blob: string, field: VectorField): Vector | undefined {
  if (blob.length !== blobBytesOf(field)) return undefined;
  if (scratch.length < blob.length) scratch = Buffer.allocUnsafeSlow(blob.length);
  scratch.write(blob, "latin1");
  return DECODERS[field.elementType](scratch.buffer, field.dimensions);
}

const wholeWithin = (min: number, max: number) => (value: number) =>
  Number.isInteger(value) && value >= min && value <= max ? value : Number.NaN;

/** Each gives the nearest value of its type, or NaN if the type cannot stand for the number. */
const NARROWERS: Partial<Record<ElementType, (value: number) => number>> = {
  FLOAT16: (value) => round(value, FLOAT_FORMATS.fp16),
  BFLOAT16: (value) => round(value, FLOAT_FORMATS.bf16),
  INT8: wholeWithin(-128, 127),
  UINT8: wholeWithin(0, 255),
};

/** Undefined unless the array holds as many numbers as the field has dimensions. */
export function vectorFromJson(items: readonly Json[], { dimensions, elementType }: VectorField): Vector | undefined {
  if (items.length !== dimensions) return undefined;
  const vector = elementType === "FLOAT64" ? new Float64Array(dimensions) : new Float32Array(dimensions);
  const narrow = NARROWERS[elementType];
  for (let at = 0; at < dimensions; at++) {
    const item = items[at];
    const value = isNumber(item) ? toDouble(item) : Number.NaN;
    vector[at] = narrow === undefined ? value : narrow(value);
    if (Number.isNaN(vector[at])) return undefined;
  }
  return vector;
}
