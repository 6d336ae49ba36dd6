import { hasWebAssembly } from "../../../../base/libraries.js";
import type { Budget } from "../../budget.js";
import type { Vector } from "../../documents/vectors.js";
import type { VectorField } from "../../schema/schema.js";
import type { Account } from "../account.js";
import { Column } from "../columns.js";
import type { Ids } from "../ids.js";
import { BATCH_ROWS, type Sieve, Sketches, sketchBytesOf } from "./sketches.js";

/** A row's owner and length, and its place in that document's list of rows. */
const ROW_OVERHEAD_BYTES = 96;
/** Once this much memory is unused, and more than is used, the rows move to a smaller one. */
const SPARE_BYTES_MAX = 1024 * 1024;

/** The vectors of one field, each in a row. Every search looks at every row that it may return. */
export class VectorIndex {
  /** A process without WebAssembly has none, and measures every document exactly. */
  private sketches: Sketches | undefined;
  /** The document of each row. */
  private readonly owners: number[] = [];
  /** Each row's place in its document's list of rows. */
  private readonly places: number[] = [];
  private readonly rowsOf: Column<number[]>;
  private readonly rowBytes: number;
  private peakSize = 0;

  constructor(
    private readonly field: VectorField,
    private readonly account: Account,
  ) {
    this.rowsOf = new Column(account);
    this.rowBytes = sketchBytesOf(field) + ROW_OVERHEAD_BYTES;
  }

  get bytes(): number {
    return this.owners.length * this.rowBytes;
  }

  ownerOf(row: number): number {
    return this.owners[row];
  }

  /** This is true of just one of each document's rows. */
  isFirstOfOwner(row: number): boolean {
    return this.places[row] === 0;
  }

  add(id: number, vectors: readonly Vector[]): void {
    if (vectors.length === 0) return;
    if (hasWebAssembly()) this.sketches ??= new Sketches(this.field);
    this.account.add(vectors.length * this.rowBytes);
    const rows = vectors.map((vector, place) => {
      this.places.push(place);
      this.sketches?.push(vector);
      return this.owners.push(id) - 1;
    });
    this.rowsOf.add(id, rows);
    this.peakSize = Math.max(this.peakSize, this.owners.length);
  }

  /** The last row fills each gap. Going from the top down means that it is never one of this document's own. */
  remove(id: number): void {
    const { owners, places } = this;
    const freed = this.rowsOf.take(id);
    if (freed === undefined) return;
    for (const row of freed.sort((a, b) => b - a)) {
      this.sketches?.removeAt(row);
      const owner = owners.pop() as number;
      const place = places.pop() as number;
      if (row === owners.length) continue;
      places[row] = place;
      owners[row] = owner;
      (this.rowsOf.get(owner) as number[])[place] = row;
    }
    this.account.add(-freed.length * this.rowBytes);
    const spareRows = this.peakSize - owners.length;
    if (spareRows <= owners.length || spareRows * this.rowBytes <= SPARE_BYTES_MAX) return;
    this.sketches = this.sketches?.copy();
    this.peakSize = owners.length;
  }

  /** Goes through the vectors of some documents, or of all. */
  scan(query: Vector, among: Ids | undefined, sieve: Sieve, budget: Budget): void {
    const { sketches, owners } = this;
    const batch = new Int32Array(BATCH_ROWS);
    let count = 0;
    const flush = () => {
      budget.spend(count * (this.rowBytes >> 4));
      if (sketches !== undefined) sketches.compare(batch, count, sieve);
      else for (const row of batch.subarray(0, count)) sieve.offer(row, Number.NaN, Number.NaN);
      count = 0;
    };
    const add = (row: number) => {
      batch[count++] = row;
      if (count === BATCH_ROWS) flush();
    };
    sketches?.setQuery(query);
    if (among === undefined) for (let row = 0; row < owners.length; row++) add(row);
    else for (const id of among) this.rowsOf.get(id)?.forEach(add);
    if (count > 0) flush();
  }
}
