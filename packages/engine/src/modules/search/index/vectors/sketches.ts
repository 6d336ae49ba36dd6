// A scan of vectors is as slow as the memory that it reads. So the index keeps only a sketch of each: its length, and its
// direction in 16-bit integers. Two sketches give a distance to within a known error, which rules out most documents.
import { type WebAssemblyMemory, webAssembly } from "../../../../base/libraries.js";
import type { Vector } from "../../documents/vectors.js";
import type { VectorField } from "../../schema/schema.js";
import { OUT_OF_ROOM } from "../account.js";
import program from "./sketches.wat?assembled";

interface Program {
  readonly memory: WebAssemblyMemory;
  lengthOf(at: number, end: number): number;
  round(at: number, end: number, scale: number, out: number): void;
  dotProducts(list: number, quarterBytes: number, stride: number): void;
}

/** Hears of the rows that may be near a query. */
export interface Sieve {
  /** No row is offered that is sure to be further than this. It may fall while the scan goes on. */
  readonly reach: number;
  /** Gives the least and the greatest that the row's distance can be. Both are NaN if nothing is known. */
  offer(row: number, low: number, high: number): void;
}

const startProgram = webAssembly<Program>(program);

/** The most rows that one call of `compare` may take. */
export const BATCH_ROWS = 1024;

/** A direction has this length, so a dot product of two fits in 32 bits. */
const UNIT = 32_767;
const INTEGERS_PER_STEP = 8;
/** Beyond these lengths, 32-bit floats overflow or lose digits, so a sketch says nothing. */
const [LENGTH_MIN, LENGTH_MAX] = [1e-15, 1e15];
const FLOAT_ERROR = 2 ** -23;

const PAGE_BYTES = 65_536;
const MEMORY_BYTES_MAX = 2 ** 32 - PAGE_BYTES;

function orOutOfRoom<Result>(allocate: () => Result): Result {
  try {
    return allocate();
  } catch (error) {
    throw error instanceof RangeError ? OUT_OF_ROOM : error;
  }
}

export const sketchBytesOf = ({ dimensions }: VectorField) =>
  2 * Math.ceil(dimensions / INTEGERS_PER_STEP) * INTEGERS_PER_STEP;

/** The program's memory holds the query's sketch, the vector being sketched, the list of a batch, and then the rows. */
export class Sketches {
  private readonly program = orOutOfRoom(startProgram);
  private readonly stride: number;
  /** The most by which a cosine from two sketches can differ from the one that 32-bit floats give. */
  private readonly cosineError: number;
  private readonly lengths: number[] = [];
  private queryLength = Number.NaN;
  private bytes: Uint8Array = new Uint8Array(0);
  private floats: Float32Array = new Float32Array(0);
  private products: Int32Array = new Int32Array(0);

  constructor(private readonly field: VectorField) {
    this.stride = sketchBytesOf(field);
    // Rounding moves each direction by at most half a step along each dimension.
    const roundingError = (0.51 * Math.sqrt(field.dimensions)) / UNIT;
    this.cosineError = 2 * roundingError + roundingError ** 2 + (field.dimensions + 8) * FLOAT_ERROR;
  }

  /** Throws OUT_OF_ROOM if there is no memory for another row. */
  push(vector: Vector): void {
    this.lengths.push(this.sketch(vector, this.nextAddress()));
  }

  /** Removes a row. The last takes its place. */
  removeAt(row: number): void {
    const last = this.lengths.length - 1;
    this.bytes.copyWithin(this.addressOf(row), this.addressOf(last), this.addressOf(last + 1));
    this.lengths[row] = this.lengths[last];
    this.lengths.pop();
  }

  /** The memory of WebAssembly cannot shrink, so this is how it is given back. */
  copy(): Sketches {
    const copy = new Sketches(this.field);
    copy.grow(this.addressOf(this.lengths.length));
    copy.bytes.set(this.bytes.subarray(0, this.addressOf(this.lengths.length)));
    for (const length of this.lengths) copy.lengths.push(length);
    return copy;
  }

  setQuery(query: Vector): void {
    this.queryLength = this.sketch(query, 0);
  }

  /** Sieves the first `count` of some rows. There must be at least one. */
  compare(rows: Int32Array, count: number, sieve: Sieve): void {
    const { lengths, products, queryLength, cosineError, stride } = this;
    const [isL2, isCosine] = [this.field.metric === "L2", this.field.metric === "COSINE"];
    const quarter = Math.ceil(count / 4);
    for (let at = 0; at < count; at++) products[at] = this.addressOf(rows[at]);
    products.fill(0, count, 4 * quarter);
    this.program.dotProducts(3 * stride, 4 * quarter, stride);
    let { reach } = sieve;
    for (let at = 0; at < count; at++) {
      const length = lengths[rows[at]];
      // Under COSINE the lengths count as 1, but a NaN must still spread.
      const scale = isCosine ? 1 + 0 * length * queryLength : length * queryLength;
      const product = scale * products[at] * (1 / (UNIT * UNIT));
      const squares = length * length + queryLength * queryLength;
      const distance = isL2 ? squares - 2 * product : 1 - product;
      const error = isL2 ? 2 * squares * cosineError : scale * cosineError + FLOAT_ERROR;
      if (distance - error > reach) continue;
      sieve.offer(rows[at], distance - error, distance + error);
      ({ reach } = sieve);
    }
  }

  /** Writes a vector's direction, and returns its length. */
  private sketch(vector: Vector, address: number): number {
    const { program, stride } = this;
    this.floats.set(vector);
    const length = program.lengthOf(stride, 3 * stride);
    program.round(stride, 3 * stride, UNIT / length, address);
    return length > LENGTH_MIN && length < LENGTH_MAX ? length : Number.NaN;
  }

  private addressOf(row: number): number {
    return (3 + row) * this.stride + 4 * BATCH_ROWS;
  }

  private nextAddress(): number {
    const address = this.addressOf(this.lengths.length);
    if (address + this.stride > this.bytes.length) this.grow(address + this.stride);
    return address;
  }

  /** Pages that have not been written take no memory, so it grows well ahead. */
  private grow(neededBytes: number): void {
    const { memory } = this.program;
    if (neededBytes > MEMORY_BYTES_MAX) throw OUT_OF_ROOM;
    const addedBytes = Math.min(2 * neededBytes, MEMORY_BYTES_MAX) - memory.buffer.byteLength;
    if (addedBytes > 0) orOutOfRoom(() => memory.grow(Math.ceil(addedBytes / PAGE_BYTES)));
    this.bytes = new Uint8Array(memory.buffer);
    this.floats = new Float32Array(memory.buffer, this.stride, this.stride / 2);
    this.products = new Int32Array(memory.buffer, 3 * this.stride, BATCH_ROWS);
  }
}
