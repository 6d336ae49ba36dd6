import type { JournalBatch } from "@onelane/engine/border";
import { toRecords } from "../../format/records.js";
import type { StoredRecord } from "../../store.js";

const APPEND_BYTES_TARGET = 4 * 1024 * 1024;

/** A point between two batches. `commands` counts from when the store was opened. */
export interface Mark {
  readonly position: number;
  readonly commands: number;
}

/** What one call of `Store.append` writes. */
export interface Append {
  readonly records: StoredRecord[];
  readonly end: Mark;
}

/** Batches that arrived within one millisecond, and so can share records. */
interface Group {
  readonly start: number;
  readonly timeMs: number;
  readonly chunks: Uint8Array[];
  end: Mark;
  /** Made once, so that a retry sends the very same records. */
  records?: StoredRecord[];
}

/** The batches that were accepted and are not yet in the store. */
export class LogQueue {
  end: Mark;
  private groups: Group[] = [];
  private open: Group | undefined;

  constructor(position: number) {
    this.end = { position, commands: 0 };
  }

  get oldestTimeMs(): number | undefined {
    return this.groups[0]?.timeMs;
  }

  /** The batch holds whole units, and its chunks must not change afterwards. */
  add({ chunks, commands }: JournalBatch, timeMs: number): void {
    const start = this.end.position;
    const position = chunks.reduce((sum, chunk) => sum + chunk.length, start);
    if (position === start) return;
    this.end = { position, commands: this.end.commands + commands };
    if (this.open?.timeMs !== timeMs) {
      this.open = { start, timeMs, chunks: [], end: this.end };
      this.groups.push(this.open);
    }
    for (const chunk of chunks) this.open.chunks.push(chunk);
    this.open.end = this.end;
  }

  /** Makes sure that no record spans the present end, and returns it. */
  cut(): Mark {
    this.open = undefined;
    return this.end;
  }

  /** The oldest batches. They stay queued until they are dropped. */
  peek(): Append | undefined {
    if (this.groups.length === 0) return undefined;
    this.cut();
    const records: StoredRecord[] = [];
    let { start, end } = this.groups[0];
    for (const group of this.groups) {
      group.records ??= [...toRecords("log", group.start, group.timeMs, group.chunks.splice(0))];
      for (const record of group.records) records.push(record);
      end = group.end;
      if (end.position - start >= APPEND_BYTES_TARGET) break;
    }
    return { records, end };
  }

  dropBefore(position: number): void {
    const kept = this.groups.findIndex((group) => group.start >= position);
    this.groups = kept < 0 ? [] : this.groups.slice(kept);
  }
}
