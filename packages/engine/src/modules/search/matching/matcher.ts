import type { Budget } from "../budget.js";
import type { Document } from "../documents/document.js";
import type { Contents } from "../index/contents.js";
import { type Ids, keep, NO_IDS } from "../index/ids.js";
import type { Term } from "../index/vocabulary.js";
import type { Readable } from "./readable.js";
import type { Scorer } from "./scorers.js";

/** What every matcher of one query works on. */
export interface Search {
  readonly contents: Contents;
  readonly budget: Budget;
  readonly readable: Readable;
  documentOf(id: number): Document;
}

/** Puts positions in order, each once. */
export const ascending = (positions: number[]) =>
  positions.length < 2 ? positions : [...new Set(positions)].sort((a, b) => a - b);

/** A clause of a query, bound to an index. It is valid until the index next changes. */
export abstract class Matcher {
  /** About how many documents match. An intersection starts from its clause with the fewest. */
  abstract readonly estimate: number;

  constructor(protected readonly search: Search) {}

  abstract find(): Ids;

  /** Returns those of the documents that match. */
  abstract filter(ids: Ids): Ids;

  /** Adds to the rank of each of the documents, which must all match. */
  abstract rank(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void;

  /** Like `rank`, for documents of which only some may match. */
  rankMatching(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    const matching = this.filter(ids);
    const own = new Float64Array(matching.length);
    this.rank(matching, own, weight, scorer);
    for (let at = 0, next = 0; next < matching.length; at++) if (ids[at] === matching[next]) ranks[at] += own[next++];
  }

  matches(id: number): boolean {
    return this.filter(Int32Array.of(id)).length > 0;
  }

  /** The terms by which a document matches. */
  termsIn(_id: number): Term[] {
    return [];
  }

  /** Where those terms stand in its text, in ascending order. */
  positionsIn(_id: number): number[] {
    return [];
  }

  /** The clauses between which a document's spread is measured. */
  partsIn(_id: number): readonly Matcher[] {
    return [];
  }
}

/** A clause that has no terms, and that can test any one document. */
export abstract class Condition extends Matcher {
  abstract override matches(id: number): boolean;

  filter(ids: Ids): Ids {
    this.search.budget.spend(4 * ids.length);
    return keep(ids, (id) => this.matches(id));
  }

  rank(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    for (let at = 0; at < ids.length; at++) ranks[at] += weight * scorer.condition;
  }
}

export class Nothing extends Condition {
  readonly estimate = 0;

  find(): Ids {
    return NO_IDS;
  }

  matches(): boolean {
    return false;
  }
}

export class Everything extends Matcher {
  readonly estimate = this.search.contents.documents.size;

  find(): Ids {
    this.search.budget.spend(this.estimate);
    return this.search.contents.documents.all.ids();
  }

  filter(ids: Ids): Ids {
    return ids;
  }

  rank(ids: Ids, ranks: Float64Array, weight: number, scorer: Scorer): void {
    const { budget, contents } = this.search;
    budget.spend(ids.length);
    for (let at = 0; at < ids.length; at++)
      ranks[at] += weight * scorer.curve.at(1, contents.text.lengths.get(ids[at]));
  }
}
