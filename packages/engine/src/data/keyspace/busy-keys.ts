import { ABSENT } from "../../base/structures/dict.js";
import type { SizeWatcher, Value } from "./value.js";

/** A key may be packed again after this long, even if it is still busy. It is then soon picked again. */
const UNPACKED_MS = 30_000;
/** An entry can outlive its key, and must not keep a long name in memory. */
const KEY_LENGTH_MAX = 1024;
/** How many keys can be unpacked at a time. */
export const PICKED_ROWS_MAX = 6;
const ENTRY_BYTES = 64;
const PACKABLE_BYTES_MAX = 32 * 1024;

/** The part of `KeyTable` that is needed here. */
interface Table {
  readonly size: number;
  find(key: string): number;
  keyAt(row: number): string;
  valueAt(row: number): Value;
  setValueAt(row: number, value: Value): void;
}

/** One unpacked key. It keeps its share of the total up to date as the value grows. */
class Entry implements SizeWatcher {
  next: Entry | undefined;
  private bytes = 0;

  constructor(
    readonly key: string,
    readonly sinceMs: number,
    private total: { bytes: number } | undefined,
  ) {}

  resized(valueBytes: number): void {
    // A value beyond this size can never be packed again, so it is no larger than it has to be.
    this.count(ENTRY_BYTES + this.key.length + (valueBytes > PACKABLE_BYTES_MAX ? 0 : valueBytes));
  }

  end(): void {
    this.count(0);
    this.total = undefined;
  }

  private count(bytes: number): void {
    if (this.total !== undefined) this.total.bytes += bytes - this.bytes;
    this.bytes = bytes;
  }
}

/**
 * Keeps a table's busiest small collections unpacked, since each change to a packed one copies all of it. That makes
 * ZADD on a hundred members three times as fast. Nothing is counted for each key: a few of the rows that have just
 * changed are picked, and the busier a key is, the sooner that happens to it.
 */
export class BusyKeys {
  /** What the unpacked keys take. */
  bytes = 0;

  private readonly changedRows: number[] = [];
  /** The unpacked keys, from the oldest on. */
  private first: Entry | undefined;
  private last: Entry | undefined;

  constructor(private readonly table: Table) {}

  get hasWork(): boolean {
    return this.changedRows.length > 0 || this.first !== undefined;
  }

  /** For a packed collection that has had a change which added nothing. One that only grows is still being built. */
  noteChanged(row: number): void {
    const { changedRows } = this;
    if (changedRows.length < PICKED_ROWS_MAX && !changedRows.includes(row)) changedRows.push(row);
  }

  unpackChanged(nowMs: number, bytesMax: number): void {
    for (let row = this.changedRows.pop(); row !== undefined; row = this.changedRows.pop()) {
      if (row < this.table.size && this.bytes + PACKABLE_BYTES_MAX <= bytesMax) this.unpack(row, nowMs);
    }
  }

  packOld(nowMs: number, countMax: number): void {
    for (let left = countMax; left > 0 && this.first !== undefined; left--) {
      // A test may have set the clock back.
      if (Math.abs(nowMs - this.first.sinceMs) < UNPACKED_MS) return;
      this.packFirst(this.first);
    }
  }

  packDownTo(bytesMax: number): void {
    while (this.bytes > bytesMax && this.first !== undefined) this.packFirst(this.first);
  }

  private unpack(row: number, sinceMs: number): void {
    const { table } = this;
    const key = table.keyAt(row);
    const value = table.valueAt(row);
    // The row may hold another value by now, since rows move.
    const isPacked = typeof value !== "string" && value.packedText !== undefined;
    if (!isPacked || key.length > KEY_LENGTH_MAX || !value.unpack?.()) return;
    table.setValueAt(row, value);
    const entry = new Entry(key, sinceMs, this);
    entry.resized(value.bytes);
    value.sizeWatcher = entry;
    if (this.last === undefined) this.first = entry;
    else this.last.next = entry;
    this.last = entry;
  }

  private packFirst(entry: Entry): void {
    const { table } = this;
    const { key, next } = entry;
    this.first = next;
    if (next === undefined) this.last = undefined;
    entry.end();
    entry.next = undefined; // A value that cannot be packed still refers to its entry.
    const row = table.find(key);
    const value = row === ABSENT ? "" : table.valueAt(row);
    const packed = typeof value === "string" ? undefined : value.packedCopy?.();
    if (packed !== undefined) table.setValueAt(row, packed);
  }
}
