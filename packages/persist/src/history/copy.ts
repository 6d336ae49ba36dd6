import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { endOf } from "../format/records.js";
import type { SnapshotInfo, Store } from "../store.js";
import type { Draft } from "./draft.js";
import { type Block, BlockPacker, encodeIndex, type Index } from "./file.js";
import { diskBytesOf, type HistoryFolder } from "./folder.js";
import { freeBytesWanted, type HistoryLimits, isSnapshotWorthKeeping, runLeadingTo } from "./retention.js";

const BLOCK_BYTES = 2 ** 20;
/** Copying cannot keep up if, since it began, the log has grown by this much more than it has copied. */
const LAG_BYTES_MAX = 64 * 2 ** 20;
const YIELD_MS = 10;

/** The generation that a compaction is about to drop. */
export interface Outgoing {
  readonly snapshot: SnapshotInfo;
  readonly next: SnapshotInfo;
  readonly end: number;
  readonly isContinued: boolean;
  /** A time up to which its log is known to be whole, even if its last write was earlier. */
  readonly wholeUntilMs: number;
}

export interface CopySetting {
  readonly store: Store;
  readonly folder: HistoryFolder;
  /** These may change at any time. This throws if the copy must be given up. */
  limits(): HistoryLimits;
  /** Whether the copy must stand still for now. This too may throw. */
  mustYield(): boolean;
  noteDropped?(bytes: number): void;
}

/** Writes one generation into a draft. Its methods throw the reason, if history cannot have that generation. */
export class Copy {
  /** The store's log may grow up to here. Each byte that is copied moves this on. */
  #allowedEnd = Infinity;
  readonly #packer = new BlockPacker();

  constructor(
    private readonly setting: CopySetting,
    private readonly outgoing: Outgoing,
    private readonly draft: Draft,
  ) {}

  async writeWhole(): Promise<void> {
    const { store, folder, limits } = this.setting;
    const { snapshot, next, end, isContinued, wholeUntilMs } = this.outgoing;
    if (runLeadingTo(folder, snapshot).length === 0 && snapshot.bytes > limits().bytes)
      throw new Error("a snapshot of the data is larger than store-history-size");

    this.#allowedEnd = (await store.describe()).end + LAG_BYTES_MAX;
    const log = await this.#copyRecords("readLog", snapshot.position, end);
    // This is decided only now, since the log may have pushed the earlier snapshots out.
    const run = runLeadingTo(folder, snapshot);
    const fits = this.draft.bytes + snapshot.bytes < limits().bytes;
    const hasSnapshot = run.length === 0 || (fits && isSnapshotWorthKeeping(snapshot, run, limits()));
    const data = await this.#copyRecords("readSnapshot", 0, hasSnapshot ? snapshot.bytes : 0);
    await this.#finish({
      hasSnapshot,
      isContinued,
      end,
      startMs: snapshot.timeMs || log.firstMs,
      endMs: isContinued ? next.timeMs : Math.max(snapshot.timeMs, log.lastMs, wholeUntilMs),
      logBlocks: log.blocks,
      snapshotBlocks: data.blocks,
    });
  }

  /** Writes a generation that holds nothing. It only leads to the earlier ones, which would otherwise be out of reach. */
  writeGap(): Promise<void> {
    const { position, timeMs } = this.outgoing.snapshot;
    const nothing = { hasSnapshot: false, isContinued: false, logBlocks: [], snapshotBlocks: [] };
    return this.#finish({ ...nothing, end: position, startMs: timeMs, endMs: timeMs });
  }

  #finish(contents: Omit<Index, "snapshot" | "next">): Promise<void> {
    const { snapshot, next } = this.outgoing;
    this.#add(encodeIndex({ snapshot, next, ...contents }));
    return this.draft.sync();
  }

  async #copyRecords(method: "readLog" | "readSnapshot", start: number, end: number) {
    const copied = { blocks: [] as Block[], firstMs: 0, lastMs: 0 };
    for (let from = start; from < end; ) {
      await this.#letWritersGoFirst();
      const records = await this.setting.store[method](from, Math.min(end, from + BLOCK_BYTES));
      if (records[0]?.position !== from) throw new Error("the store lacks a record");
      const last = records[records.length - 1];
      const packed = this.#packer.pack(records);
      copied.blocks.push([from, endOf(last), this.#add(packed), packed.length]);
      copied.firstMs ||= records[0].timeMs;
      copied.lastMs = last.timeMs;
      this.#allowedEnd += endOf(last) - from;
      this.setting.noteDropped?.(endOf(last) - from + 2 * packed.length);
      from = endOf(last);
    }
    return copied;
  }

  async #letWritersGoFirst(): Promise<void> {
    const { store, mustYield } = this.setting;
    await nextTurn();
    for (;;) {
      if ((await store.describe()).end > this.#allowedEnd) throw new Error("it could not keep up with the writes");
      if (!mustYield()) return;
      await sleep(YIELD_MS);
    }
  }

  /** Makes room before it writes, so that history is never beyond its limits. Returns where the bytes start. */
  #add(bytes: Uint8Array): number {
    const { draft } = this;
    const { folder, limits } = this.setting;
    const bytesMax = limits().bytes;
    folder.giveWay(freeBytesWanted(this.outgoing.next) + bytes.length);
    if (draft.isDropped) throw new Error("the disk is short of space");
    folder.shrinkTo(bytesMax - diskBytesOf(draft.bytes + bytes.length) + diskBytesOf(draft.bytes));
    if (draft.isDropped) throw new Error("the writes since the last one do not fit in store-history-size");
    return draft.add(bytes);
  }
}
