import { Cancelled, messageOf } from "../errors.js";
import type { SnapshotInfo, Store } from "../store.js";
import { Copy, type Outgoing } from "./copy.js";
import { nameBefore } from "./file.js";
import type { HistoryFolder } from "./folder.js";
import { freeBytesWanted, type HistoryLimits, isOff, prune, runLeadingTo } from "./retention.js";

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

/**
 * Copies each generation of a store into its history, just before a compaction drops it. It never fails a compaction, and
 * never keeps writers waiting. If it cannot have a generation, history has a gap there.
 */
export class HistoryKeeper {
  /** The log lacks no write from before this time, although the data has been replaced since. */
  wholeUntilMs = 0;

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
    folder.giveWay(freeBytesWanted(snapshot));
    prune(folder, snapshot, this.#limits);
    const first = runLeadingTo(folder, snapshot).at(0);
    const start = first && { position: first.snapshot.position, timeMs: first.startMs };
    this.host.show({ bytes: folder.bytes, start });
    if (folder.hasGivenWay) this.host.report("The disk is short of space, so history has been shortened");
    folder.hasGivenWay = false;
  }

  /**
   * Keeps the generation that the snapshot `next` is about to replace. `isReplaced` says that its data did not grow from
   * the log. It rejects only if the store is closed meanwhile, so that the compaction ends with nothing dropped.
   */
  async keep(next: SnapshotInfo, isReplaced: boolean): Promise<void> {
    const folder = this.host.folder();
    if (folder === undefined || !this.#isOn) return;
    const { snapshot, end: storedEnd } = await this.store.describe();
    const end = Math.min(storedEnd, next.position);
    const isEmpty = snapshot.timeMs === 0 && end === 0;
    if (isEmpty || nameBefore(snapshot) === nameBefore(next)) return;
    const isContinued = !isReplaced && end === next.position;
    const outgoing = { snapshot, next, end, isContinued, wholeUntilMs: this.wholeUntilMs };
    folder.refresh();
    try {
      await this.#write(folder, outgoing, "writeWhole");
    } catch (error) {
      if (this.#isClosed) throw new Cancelled();
      if (this.#isOn) this.host.report(`History lacks the writes before this compaction, since ${messageOf(error)}`);
      if (folder.generationsBefore(snapshot).length === 0) folder.removeIfEmpty();
      else await this.#write(folder, outgoing, "writeGap").catch(() => folder.clear());
    }
  }

  close(): void {
    this.#isClosed = true;
  }

  get #isOn(): boolean {
    return this.#limits !== undefined && !isOff(this.#limits);
  }

  #write(folder: HistoryFolder, outgoing: Outgoing, method: "writeWhole" | "writeGap"): Promise<void> {
    const { store, host } = this;
    const limits = () => {
      if (!this.#isOn) throw new Cancelled();
      return this.#limits as HistoryLimits;
    };
    // The log and the copy share a thread and a disk, so the copy stands still while writers wait for the log.
    const mustYield = () => {
      const hold = host.hold();
      if (this.#isClosed) throw new Cancelled();
      if (hold === Hold.Compaction) throw new Error("the server was waiting for the compaction");
      return hold === Hold.Log;
    };
    const setting = { store, folder, limits, mustYield, noteDropped: host.noteDropped };
    return folder.write(nameBefore(outgoing.next), (draft) => new Copy(setting, outgoing, draft)[method]());
  }
}
