import { ABSENT } from "../../base/structures/dict.js";
import type { Value } from "./value.js";

/** A key is packed again after this long, even if it is still busy. It is then soon picked again. */
const UNPACKED_MS = 30_000;
/** A step can pack more keys than it unpacks, so that a backlog shrinks. */
const PACKS_PER_STEP = 2;
/** An entry can outlive its key, and must not keep a long name in memory. */
const KEY_LENGTH_MAX = 1024;

/** The part of `KeyTable` that is needed here. */
interface Table {
  readonly size: number;
  find(key: string): number;
  keyAt(row: number): string;
  valueAt(row: number): Value;
  bytesAt(row: number): number;
  setValueAt(row: number, value: Value): void;
}

interface Entry {
  readonly key: string;
  readonly sinceMs: number;
  readonly bytes: number;
  next: Entry | undefined;
}

/**
 * Keeps a table's busiest small collections unpacked, since each change to a packed one copies all of it. That makes
 * ZADD on a hundred members three times as fast. Nothing is counted for each key: a step picks the row that was last
 * changed, and the busier a key is, the sooner that happens to it.
 */
export class BusyKeys {
  /** The latest packed collection to have had a change that added nothing. One that only grows is still being built. */
  changedRow = ABSENT;

  /** The unpacked keys, from the oldest on, and what they took when they were unpacked. */
  private first: Entry | undefined;
  private last: Entry | undefined;
  private bytes = 0;

  constructor(private readonly table: Table) {}

  get hasWork(): boolean {
    return this.changedRow !== ABSENT || this.first !== undefined;
  }

  /** Call it only between requests, since a command and its inverses rely on a value keeping its form. */
  step(nowMs: number, bytesMax: number): void {
    for (let left = PACKS_PER_STEP; left > 0 && this.first !== undefined; left--) {
      // Keys go early only if the room has shrunk a lot, or each new one would push out another that is just as busy.
      const hasRoom = this.bytes <= 2 * bytesMax;
      if (hasRoom && Math.abs(nowMs - this.first.sinceMs) < UNPACKED_MS) break;
      this.packFirst(this.first);
    }
    const row = this.changedRow;
    this.changedRow = ABSENT;
    if (row !== ABSENT && row < this.table.size && this.bytes < bytesMax) this.unpack(row, nowMs);
  }

  private unpack(row: number, sinceMs: number): void {
    const { table } = this;
    const key = table.keyAt(row);
    const value = table.valueAt(row);
    // The row may hold another value by now, since rows move.
    const isPacked = typeof value !== "string" && value.packedText !== undefined;
    if (!isPacked || key.length > KEY_LENGTH_MAX || !value.unpack?.()) return;
    table.setValueAt(row, value);
    const entry = { key, sinceMs, bytes: table.bytesAt(row), next: undefined };
    if (this.last === undefined) this.first = entry;
    else this.last.next = entry;
    this.last = entry;
    this.bytes += entry.bytes;
  }

  private packFirst({ key, bytes, next }: Entry): void {
    const { table } = this;
    this.first = next;
    if (next === undefined) this.last = undefined;
    this.bytes -= bytes;
    const row = table.find(key);
    const value = row === ABSENT ? "" : table.valueAt(row);
    const packed = typeof value === "string" ? undefined : value.packedCopy?.();
    if (packed !== undefined) table.setValueAt(row, packed);
  }
}
