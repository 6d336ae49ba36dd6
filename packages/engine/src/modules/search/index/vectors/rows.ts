// Where a field's vectors are kept: side by side, so that a scan reads memory in order.
import { hasWebAssembly, type WebAssemblyMemory, webAssembly } from "../../../../base/libraries.js";
import type { Vector } from "../../documents/vectors.js";
import type { VectorField } from "../../schema/schema.js";
import { OUT_OF_ROOM } from "../account.js";
import program from "./distances.wat?assembled";

/** The most rows that one call of `compare` may take. */
export const BATCH_ROWS = 1024;

export interface Rows {
  readonly rowBytes: number;
  /** A row may be at most one beyond the last. Throws OUT_OF_ROOM if there is no memory for it. */
  set(row: number, vector: Vector): void;
  /** The view is valid until the next `set`. */
  get(row: number): Vector;
  setQuery(query: Vector): void;
  /** Gives the query's squared distance from each row under L2, or else their dot product, until the next call. */
  compare(firstRow: number, count: number): Vector;
}

type Kernel = (row: number, count: number, stride: number, out: number) => void;

const startProgram = webAssembly<{ memory: WebAssemblyMemory; dotProducts: Kernel; squaredDistances: Kernel }>(program);

const PAGE_BYTES = 65_536;
const MEMORY_BYTES_MAX = 2 ** 32 - PAGE_BYTES;
const FLOATS_PER_STEP = 8;

function orOutOfRoom<Result>(allocate: () => Result): Result {
  try {
    return allocate();
  } catch (error) {
    throw error instanceof RangeError ? OUT_OF_ROOM : error;
  }
}

/** The program's memory holds the query, then the results of a batch, and then the rows. */
class SimdRows implements Rows {
  readonly rowBytes: number;
  private readonly width: number;
  private readonly memory: WebAssemblyMemory;
  private readonly kernel: Kernel;
  private floats: Float32Array = new Float32Array(0);
  private results = this.floats;

  constructor(private readonly field: VectorField) {
    this.width = Math.ceil(field.dimensions / FLOATS_PER_STEP) * FLOATS_PER_STEP;
    this.rowBytes = 4 * this.width;
    const { memory, dotProducts, squaredDistances } = orOutOfRoom(startProgram);
    this.memory = memory;
    this.kernel = field.metric === "L2" ? squaredDistances : dotProducts;
  }

  set(row: number, vector: Vector): void {
    const start = this.startOf(row);
    if (start + this.width > this.floats.length) this.grow(4 * (start + this.width));
    this.floats.set(vector, start);
  }

  get(row: number): Vector {
    return this.floats.subarray(this.startOf(row), this.startOf(row) + this.field.dimensions);
  }

  setQuery(query: Vector): void {
    this.floats.set(query);
  }

  compare(firstRow: number, count: number): Vector {
    this.kernel(4 * this.startOf(firstRow), count, this.rowBytes, this.rowBytes);
    return this.results;
  }

  private startOf(row: number): number {
    return BATCH_ROWS + (row + 1) * this.width;
  }

  /** Pages that have not been written take no memory, so it grows well ahead. */
  private grow(neededBytes: number): void {
    const { memory } = this;
    if (neededBytes > MEMORY_BYTES_MAX) throw OUT_OF_ROOM;
    const addedBytes = Math.min(1.5 * neededBytes, MEMORY_BYTES_MAX) - memory.buffer.byteLength;
    if (addedBytes > 0) orOutOfRoom(() => memory.grow(Math.ceil(addedBytes / PAGE_BYTES)));
    this.floats = new Float32Array(memory.buffer);
    this.results = this.floats.subarray(this.width, this.width + BATCH_ROWS);
  }
}

/** For FLOAT64, and for a process that has no WebAssembly. */
class PlainRows implements Rows {
  readonly rowBytes: number;
  private numbers = new Float64Array(0);
  private query: Vector = this.numbers;
  private readonly results = new Float64Array(BATCH_ROWS);

  constructor(private readonly field: VectorField) {
    this.rowBytes = 8 * field.dimensions;
  }

  set(row: number, vector: Vector): void {
    const { numbers } = this;
    const start = row * vector.length;
    if (start + vector.length > numbers.length) {
      this.numbers = orOutOfRoom(() => new Float64Array(2 * (start + vector.length)));
      this.numbers.set(numbers);
    }
    this.numbers.set(vector, start);
  }

  get(row: number): Vector {
    const { dimensions } = this.field;
    return this.numbers.subarray(row * dimensions, (row + 1) * dimensions);
  }

  setQuery(query: Vector): void {
    this.query = query;
  }

  compare(firstRow: number, count: number): Vector {
    const { numbers, query, results } = this;
    const isL2 = this.field.metric === "L2";
    for (let row = 0, at = firstRow * query.length; row < count; row++) {
      let sum = 0;
      for (let i = 0; i < query.length; i++, at++) sum += isL2 ? (query[i] - numbers[at]) ** 2 : query[i] * numbers[at];
      results[row] = sum;
    }
    return results;
  }
}

export const createRows = (field: VectorField): Rows =>
  field.elementType !== "FLOAT64" && hasWebAssembly() ? new SimdRows(field) : new PlainRows(field);
