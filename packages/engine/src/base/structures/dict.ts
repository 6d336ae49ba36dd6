import { type Freeze, freezePages, type Originals } from "./freeze.js";
import { hashString } from "./hash-string.js";

export const ABSENT = -1;

const PAGE_BITS = 12;
const PAGE_ROWS = 1 << PAGE_BITS;
const PAGE_MASK = PAGE_ROWS - 1;
const FIRST_PAGE_ROWS = 8;

// The integer columns of a row. Row n also holds the head of bucket n, since there are as many buckets as rows.
const HEAD = 0;
const HASH = 1;
const NEXT = 2;
const OWN_COLUMNS = 3;

export const PREFETCH_KEYS_MAX = 64;
const PREFETCHED_LINKS = 3;
const newColumn = () => new Int32Array(PREFETCH_KEYS_MAX);
/** Scratch space for `prefetch`. Storing into `loaded` keeps the compiler from dropping reads as unused. */
const prefetching = { hashes: newColumn(), rows: newColumn(), loaded: newColumn() };

/** The memory that one row takes, without its key, value and extra columns. */
export const DICT_ROW_BYTES = 16 + 4 * OWN_COLUMNS;

/** Keys and values, alternating. */
type Page<V> = (string | V | undefined)[];

/** Keys and values by position. */
export interface Rows<V> {
  readonly size: number;
  keyAt(row: number): string;
  valueAt(row: number): V;
}

/**
 * A hash table from byte strings to values, for what a `Map` cannot do: pass 2^24 entries, grow without a pause,
 * pick a random entry, and resume a scan.
 *
 * Entries fill the rows 0 to size - 1 without gaps: removing one moves the last into its place. An entry therefore
 * only ever moves down, and a scan that goes downwards misses nothing that stayed. The index uses linear hashing,
 * which splits one bucket for each row added, and rows live in pages, so that nothing large is ever copied.
 */
export class Dict<V> implements Rows<V> {
  private rows = 0;
  /** One less than the smallest power of two that is at least the number of buckets. */
  private mask = 0;
  /** This row is tried first, since a command or script often looks up one key several times. */
  private lastFound = 0;
  private readonly stride: number;
  private readonly slots: Page<V>[];
  private readonly integers: Int32Array[];
  private isIndexed = true;
  private originals: Originals<Page<V>, Page<V>> | undefined;

  /** `extraColumns` gives each row that many 32-bit integers for the caller, which move with it. */
  constructor(extraColumns = 0) {
    this.stride = OWN_COLUMNS + extraColumns;
    this.slots = [new Array(2 * FIRST_PAGE_ROWS).fill(undefined)];
    this.integers = [new Int32Array(this.stride * FIRST_PAGE_ROWS)];
  }

  get size(): number {
    return this.rows;
  }

  /** The key's row, or ABSENT. */
  find(key: string): number {
    return this.lastFound < this.rows && this.keyAt(this.lastFound) === key ? this.lastFound : this.search(key);
  }

  /** The stored string that equals `text`, if there is one and it is ASCII. `text` need not be a byte string. */
  storedAscii(text: string): string | undefined {
    const row = this.search(text);
    return row !== ABSENT && this.read(row, HASH) >= 0 ? this.keyAt(row) : undefined;
  }

  get(key: string): V | undefined {
    const row = this.find(key);
    return row === ABSENT ? undefined : this.valueAt(row);
  }

  set(key: string, value: V): void {
    const row = this.find(key);
    if (row === ABSENT) this.append(key, value);
    else this.setValueAt(row, value);
  }

  /**
   * Loads the memory that looking up these keys will read into the processor's cache. Each loop takes one step for all
   * the keys, so that their cache misses overlap instead of following one another. Returns the likely rows, which are
   * valid until the next call. The table must not be empty.
   */
  prefetch(keys: readonly string[], count: number): Int32Array {
    this.index();
    const { hashes, rows, loaded } = prefetching;
    for (let i = 0; i < count; i++) hashes[i] = hashString(keys[i]);
    for (let i = 0; i < count; i++) rows[i] = Math.max(this.read(this.bucketOf(hashes[i]), HEAD), 0);
    for (let step = 0; step < PREFETCHED_LINKS; step++) {
      for (let i = 0; i < count; i++) loaded[i] = this.read(rows[i], HASH);
      for (let i = 0; i < count; i++) if (loaded[i] !== hashes[i]) rows[i] = Math.max(this.read(rows[i], NEXT), 0);
    }
    for (let i = 0; i < count; i++) loaded[i] = this.keyAt(rows[i]).length;
    return rows;
  }

  keyAt(row: number): string {
    return this.slots[row >> PAGE_BITS][2 * (row & PAGE_MASK)] as string;
  }

  valueAt(row: number): V {
    return this.slots[row >> PAGE_BITS][2 * (row & PAGE_MASK) + 1] as V;
  }

  setValueAt(row: number, value: V): void {
    this.pageToWrite(row)[2 * (row & PAGE_MASK) + 1] = value;
  }

  freeze(freeze: Freeze): Rows<V> {
    const { originals, pages } = freezePages(this.slots, freeze);
    this.originals = originals;
    return {
      size: this.rows,
      keyAt: (row) => pages[row >> PAGE_BITS][2 * (row & PAGE_MASK)] as string,
      valueAt: (row) => pages[row >> PAGE_BITS][2 * (row & PAGE_MASK) + 1] as V,
    };
  }

  extraAt(row: number, column: number): number {
    return this.read(row, OWN_COLUMNS + column);
  }

  setExtraAt(row: number, column: number, value: number): void {
    this.write(row, OWN_COLUMNS + column, value);
  }

  /** Adds a key that is absent, and returns its row. */
  append(key: string, value: V): number {
    const row = this.addRow();
    this.fill(row, key, value);
    return row;
  }

  /**
   * Like `append`, but quicker for loading. Linking each row into its bucket at once causes cache misses, which took
   * 40% of a restart. So `index` links all the rows later, and the next use of the table calls it if nobody has.
   */
  appendUnindexed(key: string, value: V): number {
    const row = this.claimRow();
    this.store(row, key, value);
    this.write(row, HASH, hashString(key));
    this.isIndexed = false;
    return row;
  }

  index(): void {
    if (this.isIndexed) return;
    this.isIndexed = true;
    for (let row = 0; row < this.rows; row++) this.write(row, HEAD, ABSENT);
    for (let row = 0; row < this.rows; row++) this.link(row);
  }

  /** Removes a row. The last row takes its place. */
  removeAt(row: number): void {
    this.index();
    const last = this.rows - 1;
    this.unlink(row);
    if (row !== last) this.move(last, row);
    this.store(last, undefined, undefined);
    this.dropRow();
  }

  /** The exact inverse of `removeAt`: the row that had taken the place goes back to the end. */
  restoreAt(row: number, key: string, value: V): void {
    const last = this.addRow();
    if (row !== last) this.move(row, last);
    this.fill(row, key, value);
  }

  private search(key: string): number {
    if (this.rows === 0) return ABSENT;
    this.index();
    const hash = hashString(key);
    let row = this.read(this.bucketOf(hash), HEAD);
    while (row !== ABSENT) {
      const page = this.integers[row >> PAGE_BITS];
      const start = (row & PAGE_MASK) * this.stride;
      if (page[start + HASH] === hash && this.keyAt(row) === key) {
        this.lastFound = row;
        break;
      }
      row = page[start + NEXT];
    }
    return row;
  }

  private read(row: number, column: number): number {
    return this.integers[row >> PAGE_BITS][(row & PAGE_MASK) * this.stride + column];
  }

  private write(row: number, column: number, value: number): void {
    this.integers[row >> PAGE_BITS][(row & PAGE_MASK) * this.stride + column] = value;
  }

  private pageToWrite(row: number): Page<V> {
    const page = this.slots[row >> PAGE_BITS];
    this.originals?.keep(page);
    return page;
  }

  private store(row: number, key: string | undefined, value: V | undefined): void {
    const page = this.pageToWrite(row);
    page[2 * (row & PAGE_MASK)] = key;
    page[2 * (row & PAGE_MASK) + 1] = value;
  }

  private fill(row: number, key: string, value: V): void {
    this.store(row, key, value);
    this.write(row, HASH, hashString(key));
    this.link(row);
  }

  private move(from: number, to: number): void {
    this.unlink(from);
    this.store(to, this.keyAt(from), this.valueAt(from));
    for (let column = HASH; column < this.stride; column++) this.write(to, column, this.read(from, column));
    this.link(to);
  }

  private bucketOf(hash: number): number {
    const bucket = hash & this.mask;
    return bucket < this.rows ? bucket : bucket & (this.mask >> 1);
  }

  private link(row: number): void {
    const bucket = this.bucketOf(this.read(row, HASH));
    this.write(row, NEXT, this.read(bucket, HEAD));
    this.write(bucket, HEAD, row);
  }

  private unlink(row: number): void {
    let previous = this.bucketOf(this.read(row, HASH));
    let column = HEAD;
    for (let at = this.read(previous, HEAD); at !== row; at = this.read(at, NEXT)) {
      previous = at;
      column = NEXT;
    }
    this.write(previous, column, this.read(row, NEXT));
  }

  /** Empties a bucket, and links each of its rows into the bucket where it belongs now. */
  private refile(bucket: number): void {
    let row = this.read(bucket, HEAD);
    this.write(bucket, HEAD, ABSENT);
    while (row !== ABSENT) {
      const next = this.read(row, NEXT);
      this.link(row);
      row = next;
    }
  }

  private addRow(): number {
    this.index();
    const row = this.claimRow();
    this.write(row, HEAD, ABSENT);
    this.refile(row & (this.mask >> 1));
    return row;
  }

  private claimRow(): number {
    const row = this.rows++;
    if (row >> PAGE_BITS === this.slots.length) this.addPage();
    else if (row < PAGE_ROWS && 2 * row === this.slots[0].length) this.doubleFirstPage();
    if (row > this.mask) this.mask = 2 * this.mask + 1;
    return row;
  }

  private dropRow(): void {
    const row = --this.rows;
    this.refile(row);
    if (row <= (this.mask + 1) >> 1) this.mask >>= 1;
    // One spare page stays, so that a size that hovers at a page's edge allocates nothing.
    if (this.slots.length > (row >> PAGE_BITS) + 2) {
      this.slots.pop();
      this.integers.pop();
    }
  }

  private addPage(): void {
    this.slots.push(new Array(2 * PAGE_ROWS).fill(undefined));
    this.integers.push(new Int32Array(this.stride * PAGE_ROWS));
  }

  private doubleFirstPage(): void {
    this.slots[0] = this.slots[0].concat(new Array(this.slots[0].length).fill(undefined));
    const integers = new Int32Array(2 * this.integers[0].length);
    integers.set(this.integers[0]);
    this.integers[0] = integers;
  }
}
