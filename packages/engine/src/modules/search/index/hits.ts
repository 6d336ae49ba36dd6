import { type Ids, NO_IDS } from "./ids.js";

/** Which of a set of documents have a term. An index has one of these, which each look-up of a term fills anew. */
export class Hits {
  among = NO_IDS;
  count = 0;
  /** For each hit, the document's position in the set, and the term's frequency in it. */
  positions = NO_IDS;
  frequencies = NO_IDS;
  /**
   * The position of each id in the set, which spares merging two lists. It is never cleared, so an entry counts only if
   * the set has that id at that position.
   */
  positionsById = NO_IDS;
  private isPreparedById = false;

  /** Every id of the index is below `idLimit`. */
  lookAmong(ids: Ids, idLimit: number): this {
    if (this.positionsById.length <= idLimit) {
      const length = idLimit + (idLimit >> 2) + 1;
      [this.positions, this.frequencies, this.positionsById] = [0, 1, 2].map(() => new Int32Array(length));
    }
    this.among = ids;
    this.isPreparedById = false;
    return this;
  }

  prepareById(): void {
    const { among, positionsById } = this;
    if (!this.isPreparedById) for (let at = 0; at < among.length; at++) positionsById[among[at]] = at;
    this.isPreparedById = true;
  }
}
