import { DICT_ROW_BYTES, Dict } from "../../../base/structures/dict.js";
import type { Budget } from "../budget.js";
import { type Account, OUT_OF_ROOM } from "./account.js";
import { Column, NumberColumn } from "./columns.js";
import { Hits } from "./hits.js";
import { IdPool, type Ids } from "./ids.js";
import { DOCUMENTS_MAX, ENTRY_BYTES, Postings } from "./postings.js";

const HIT_BYTES = 12;
/** The key's name is the keyspace's own copy, and costs nothing. */
const DOCUMENT_BYTES = DICT_ROW_BYTES + ENTRY_BYTES + HIT_BYTES;

/** Gives each indexed key a small id, by which all else in the index knows it. */
export class DocumentTable {
  readonly all = new Postings();
  /** Orders the documents by their latest write, which is how Redis breaks ties. */
  readonly stamps: NumberColumn;
  private readonly idsByKey = new Dict<number>();
  private readonly keys: Column<string>;
  private readonly pool = new IdPool();
  private readonly hits = new Hits();

  constructor(private readonly account: Account) {
    this.stamps = new NumberColumn(account);
    this.keys = new Column(account);
  }

  get size(): number {
    return this.all.size;
  }

  /** Every id is below this. */
  get idLimit(): number {
    return this.pool.limit;
  }

  idOf(key: string): number | undefined {
    return this.idsByKey.get(key);
  }

  keyOf(id: number): string {
    return this.keys.get(id) as string;
  }

  /** The result is valid until the next call. */
  hitsAmong(ids: Ids): Hits {
    return this.hits.lookAmong(ids, this.idLimit);
  }

  /** Puts documents in the order of their latest writes. Ids mostly rise in that order already. */
  oldestFirst(ids: Ids, budget: Budget): number[] {
    const { stamps } = this;
    budget.allocate(24 * ids.length);
    return Array.from(ids).sort((a, b) => stamps.get(a) - stamps.get(b));
  }

  add(key: string, stamp: number): number {
    if (this.size === DOCUMENTS_MAX) throw OUT_OF_ROOM;
    this.account.add(DOCUMENT_BYTES);
    const id = this.pool.take();
    this.idsByKey.append(key, id);
    this.keys.add(id, key);
    this.stamps.add(id, stamp);
    this.all.add(id);
    return id;
  }

  remove(id: number): void {
    this.account.add(-DOCUMENT_BYTES);
    this.idsByKey.removeAt(this.idsByKey.find(this.keys.take(id) as string));
    this.stamps.take(id);
    this.all.remove(id);
    this.pool.release(id);
  }
}
