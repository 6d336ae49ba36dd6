import type { Budget } from "../budget.js";
import type { DocumentTable } from "../index/document-table.js";
import { type Ids, keep } from "../index/ids.js";
import type { Term } from "../index/vocabulary.js";
import type { KeyTest } from "../permissions.js";

/** The part of an index that the user of one query may read. No answer may tell which words the rest has. */
export class Readable {
  /** `mayRead` is undefined if the user may read it all. */
  constructor(
    private readonly documents: DocumentTable,
    private readonly budget: Budget,
    private readonly mayRead: KeyTest | undefined,
  ) {}

  get isAll(): boolean {
    return this.mayRead === undefined;
  }

  among(ids: Ids): Ids {
    const { documents, budget, mayRead } = this;
    if (mayRead === undefined) return ids;
    return keep(ids, (id) => {
      budget.spend(32);
      return mayRead(documents.keyOf(id));
    });
  }

  /** How many of its documents have a term. */
  countOf(term: Term): number {
    return this.isAll ? term.size : this.among(term.ids()).length;
  }
}
