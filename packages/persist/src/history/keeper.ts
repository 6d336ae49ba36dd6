import { setTimeout as sleep } from "node:timers/promises";
import { Cancelled, messageOf } from "../errors.js";
import { endOf } from "../format/records.js";
import type { Awaitable, SnapshotInfo, Store, StoredRecord } from "../store.js";
import type { Draft } from "./draft.js";
import { type Block, encodeIndex, nameBefore, packBlock } from "./file.js";
import type { HistoryFolder } from "./folder.js";
import { type HistoryLimits, isOff, isSnapshotWorthKeeping, prune, runLeadingTo } from "./retention.js";

const BLOCK_BYTES = 2 ** 20;
/** History leaves this much of the disk free, besides the room for an RDB file of the data. */
const SPARE_DISK_BYTES = 128 * 2 ** 20;
/** Copying cannot keep up if, since it began, the log has grown by this much more than it has copied. */
const LAG_BYTES_MAX = 64 * 2 ** 20;
const YIELD_MS = 10;

/** What writers are held back by, if anything. */
export enum Hold {
  None,
  Log,
  Compaction,
}

export interface HistoryStatus {
  readonly bytes: number;
  /** From here on every moment can be restored. Undefined if that is no earlier than the store's own snapshot. */
  readonly start: { readonly position: number; readonly timeMs: number } | undefined;
}

/** What the keeper needs of the store's owner. */
export interface KeeperHost {
  folder(): HistoryFolder | undefined;
  hold(): Hold;
  show(status: HistoryStatus): void;
  /** Takes a line for the server's log. */
  report(text: string): void;
  /** Is told when buffers of about this size have become garbage. */
  noteDropped?(bytes: number): void;
}

/** One generation on its way into a file. */
interface Copy {
  readonly folder: HistoryFolder;
  readonly draft: Draft;
  readonly next: SnapshotInfo;
  copiedBytes: number;
}

/**
 * Copies each generation of a store into its history, just before a compaction drops it. It never fails a compaction, and
 * never keeps writers waiting. If it cannot have the generation, history starts anew after it.
 */
export class HistoryKeeper {
  /** Until it is given limits, it leaves the folder alone. */
  #limits: HistoryLimits | undefined;
  #isClosed = false;

  constructor(
    private readonly store: Store,
    private readonly host: KeeperHost,
  ) {}

  setLimits(limits: HistoryLimits): Promise<void> {
    this.#limits = limits;
    return this.tend();
  }

  /** Removes what the limits or the disk no longer allow. Call it every second, and after a compaction. */
  async tend(): Promise<void> {
    const folder = this.host.folder();
    if (folder === undefined || this.#limits === undefined || this.#isClosed) return;
    const { snapshot } = await this.store.describe();
    folder.refresh();
    folder.giveWay(SPARE_DISK_BYTES + snapshot.unpackedBytes);
    prune(folder, snapshot, this.#limits);
    const first = runLeadingTo(folder, snapshot).at(0);
    this.host.show({
      bytes: folder.bytes,
      start: first && { position: first.snapshot.position, timeMs: first.startMs },
    });
    if (folder.hasGivenWay) this.host.report("The disk is short of space, so history has been shortened");
    folder.hasGivenWay = false;
  }

  /**
   * Keeps the generation that the snapshot `next` is about to replace. `isReplaced` says that its data did not grow from
   * the log. It rejects only if the store is closed meanwhile, so that the compaction ends with nothing dropped.
   */
  async keep(next: SnapshotInfo, isReplaced: boolean): Promise<void> {
    const folder = this.host.folder();
    if (folder === undefined || this.#limits === undefined || isOff(this.#limits)) return;
    const { snapshot, end: storedEnd } = await this.store.describe();
    const end = Math.min(storedEnd, next.position);
    const isEmpty = snapshot.timeMs === 0 && end === 0;
    if (isEmpty || nameBefore(snapshot) === nameBefore(next)) return;
    try {
      folder.refresh();
      await folder.write(nameBefore(next), (draft) =>
        this.#fill({ folder, draft, next, copiedBytes: 0 }, snapshot, end, isReplaced),
      );
    } catch (error) {
      if (this.#isClosed) throw new Cancelled();
      folder.clear();
      this.host.report(`History starts anew at this compaction, since ${messageOf(error)}`);
    }
  }

  close(): void {
    this.#isClosed = true;
  }

  get #givenLimits(): HistoryLimits {
    return this.#limits as HistoryLimits;
  }

  async #fill(copy: Copy, snapshot: SnapshotInfo, end: number, isReplaced: boolean): Promise<void> {
    const { store } = this;
    const { folder, draft, next } = copy;
    if (runLeadingTo(folder, snapshot).length === 0 && snapshot.bytes > this.#givenLimits.bytes)
      throw new Error("a snapshot of the data is larger than store-history-size");

    const log = await this.#copyRecords(copy, (from, to) => store.readLog(from, to), snapshot.position, end);
    // This is decided only now, since the log may have pushed the earlier snapshots out.
    const run = runLeadingTo(folder, snapshot);
    const fits = draft.bytes + snapshot.bytes < this.#givenLimits.bytes;
    const hasSnapshot = run.length === 0 || (fits && isSnapshotWorthKeeping(snapshot, run, this.#givenLimits));
    const data = await this.#copyRecords(
      copy,
      (from, to) => store.readSnapshot(from, to),
      0,
      hasSnapshot ? snapshot.bytes : 0,
    );

    const isContinued = !isReplaced && end === next.position;
    const index = encodeIndex({
      snapshot,
      next,
      hasSnapshot,
      isContinued,
      end,
      startMs: snapshot.timeMs || log.firstMs,
      endMs: isContinued ? next.timeMs : Math.max(snapshot.timeMs, log.lastMs),
      logBlocks: log.blocks,
      snapshotBlocks: data.blocks,
    });
    this.#add(copy, index);
    await draft.sync();
  }

  async #copyRecords(
    copy: Copy,
    read: (from: number, to: number) => Awaitable<StoredRecord[]>,
    start: number,
    end: number,
  ) {
    const copied = { blocks: [] as Block[], firstMs: 0, lastMs: 0 };
    for (let from = start; from < end; ) {
      await this.#letWritersGoFirst(copy);
      const records = await read(from, Math.min(end, from + BLOCK_BYTES));
      if (records[0]?.position !== from) throw new Error("the store lacks a record");
      const last = records[records.length - 1];
      const packed = await packBlock(records);
      copied.blocks.push([from, endOf(last), this.#add(copy, packed), packed.length]);
      copied.firstMs ||= records[0].timeMs;
      copied.lastMs = last.timeMs;
      copy.copiedBytes += endOf(last) - from;
      this.host.noteDropped?.(2 * (endOf(last) - from + packed.length));
      from = endOf(last);
    }
    return copied;
  }

  /** The log and this copy share a thread and a disk, so the copy stands still while writers wait for the log. */
  async #letWritersGoFirst({ next, copiedBytes }: Copy): Promise<void> {
    for (;;) {
      if (this.#isClosed) throw new Cancelled();
      const hold = this.host.hold();
      if (hold === Hold.Compaction) throw new Error("writers were waiting for the compaction");
      const { end } = await this.store.describe();
      if (end - next.position > copiedBytes + LAG_BYTES_MAX) throw new Error("it could not keep up with the writes");
      if (hold === Hold.None) return;
      await sleep(YIELD_MS);
    }
  }

  /** Makes room before it writes, so that history is never beyond its limits. Returns where the bytes start. */
  #add({ folder, draft, next }: Copy, bytes: Uint8Array): number {
    folder.giveWay(SPARE_DISK_BYTES + next.unpackedBytes + bytes.length);
    if (isOff(this.#givenLimits)) throw new Error("it has been turned off");
    if (draft.isDropped) throw new Error("the disk is short of space");
    folder.shrinkTo(this.#givenLimits.bytes - bytes.length);
    if (draft.isDropped) throw new Error("the writes since the last one do not fit in store-history-size");
    return draft.add(bytes);
  }
}
