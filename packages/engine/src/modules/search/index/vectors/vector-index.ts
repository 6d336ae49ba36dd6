import type { Budget } from "../../budget.js";
import type { Vector } from "../../documents/vectors.js";
import type { VectorField } from "../../schema/schema.js";
import type { Account } from "../account.js";
import { Column } from "../columns.js";
import { type Ids, keep } from "../ids.js";
import { BATCH_ROWS, createRows, type Rows } from "./rows.js";

/** A row's owner, and its place in that document's list of rows. */
const ROW_OVERHEAD_BYTES = 72;
/** Memory of WebAssembly cannot shrink, so once this much of it is unused the rows move to a new one. */
const SPARE_BYTES_MAX = 1024 * 1024;

/** Documents in no particular order, and the distance of each. */
export interface Distances {
  readonly ids: ArrayLike<number>;
  readonly distances: Float64Array;
}

/** Every search compares the query with every vector that it may return, so the answer is exact. */
export class VectorIndex {
  private rows: Rows | undefined;
  /** The document of each row. */
  private readonly owners: number[] = [];
  private readonly rowsOf: Column<number[]>;
  private documentCount = 0;
  private peakRowCount = 0;

  constructor(
    private readonly field: VectorField,
    private readonly account: Account,
  ) {
    this.rowsOf = new Column(account);
  }

  get size(): number {
    return this.owners.length;
  }

  get bytes(): number {
    return this.size * ((this.rows?.rowBytes ?? 0) + ROW_OVERHEAD_BYTES);
  }

  add(id: number, vectors: readonly Vector[]): void {
    if (vectors.length === 0) return;
    this.rows ??= createRows(this.field);
    const { rows, owners } = this;
    this.account.add(vectors.length * (rows.rowBytes + ROW_OVERHEAD_BYTES));
    const taken = vectors.map((vector) => {
      rows.set(owners.length, this.prepared(vector));
      return owners.push(id) - 1;
    });
    this.rowsOf.add(id, taken);
    this.documentCount++;
    this.peakRowCount = Math.max(this.peakRowCount, owners.length);
  }

  /** The last row fills each gap. Going from the top down means that it is never one of this document's own. */
  remove(id: number): void {
    const { rows, owners } = this;
    const freed = this.rowsOf.take(id);
    if (rows === undefined || freed === undefined) return;
    for (const row of freed.sort((a, b) => b - a)) {
      const owner = owners.pop() as number;
      if (row === owners.length) continue;
      rows.set(row, rows.get(owners.length));
      owners[row] = owner;
      const ownRows = this.rowsOf.get(owner) as number[];
      ownRows[ownRows.lastIndexOf(owners.length)] = row;
    }
    this.documentCount--;
    this.account.add(-freed.length * (rows.rowBytes + ROW_OVERHEAD_BYTES));
    const spareRows = this.peakRowCount - owners.length;
    if (spareRows > owners.length && spareRows * rows.rowBytes > SPARE_BYTES_MAX) this.compact(rows);
  }

  /** Measures the documents that have a vector, among some or among all. Of several vectors, the nearest counts. */
  measure(query: Vector, among: Ids | undefined, budget: Budget): Distances {
    const { rows, owners } = this;
    if (rows === undefined) return { ids: [], distances: new Float64Array(0) };
    rows.setQuery(this.prepared(query));
    budget.allocate(12 * (among ?? owners).length);
    if (among === undefined && owners.length === this.documentCount) return this.scan(rows, budget);
    const ids = keep(among ?? Int32Array.from(new Set(owners)), (id) => this.rowsOf.get(id) !== undefined);
    const distances = new Float64Array(ids.length).fill(Number.NaN);
    for (let at = 0; at < ids.length; at++) {
      for (const row of this.rowsOf.get(ids[at]) as number[]) {
        budget.spend(16 + (rows.rowBytes >> 4));
        const distance = this.distanceFrom(rows.compare(row, 1)[0]);
        if (distance < distances[at] || Number.isNaN(distances[at])) distances[at] = distance;
      }
    }
    return { ids, distances };
  }

  private scan(rows: Rows, budget: Budget): Distances {
    const distances = new Float64Array(this.size);
    for (let first = 0; first < distances.length; first += BATCH_ROWS) {
      const count = Math.min(BATCH_ROWS, distances.length - first);
      budget.spend(count * (rows.rowBytes >> 4));
      const results = rows.compare(first, count);
      for (let at = 0; at < count; at++) distances[first + at] = this.distanceFrom(results[at]);
    }
    return { ids: this.owners, distances };
  }

  private distanceFrom(result: number): number {
    const distance = this.field.metric === "L2" ? result : 1 - result;
    return this.field.elementType === "FLOAT64" ? distance : Math.fround(distance);
  }

  /** Under COSINE a vector gets a length of 1, so that a dot product is all that a comparison takes. */
  private prepared(vector: Vector): Vector {
    if (this.field.metric !== "COSINE") return vector;
    let squares = 0;
    for (let at = 0; at < vector.length; at++) squares += vector[at] * vector[at];
    const length = vector instanceof Float32Array ? Math.fround(Math.sqrt(squares)) : Math.sqrt(squares);
    const unit = vector.slice();
    for (let at = 0; at < unit.length; at++) unit[at] /= length;
    return unit;
  }

  private compact(rows: Rows): void {
    this.rows = this.size === 0 ? undefined : createRows(this.field);
    for (let row = 0; row < this.size; row++) this.rows?.set(row, rows.get(row));
    this.peakRowCount = this.size;
  }
}
