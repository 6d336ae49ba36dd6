import { DiskFull } from "../../errors.js";
import { endOf } from "../../format/records.js";
import { type NextChunk, type Pack, writeDraft } from "../../format/snapshot.js";
import type { Store, StoredRecord } from "../../store.js";

const showMib = (bytes: number) => `${(Math.max(bytes, 0) / 2 ** 20).toFixed(1)} MiB`;

/**
 * Packs a snapshot without storing it, and throws if the store has no room for it. Only that tells how large it is, and
 * a draft that was given up halfway would have filled the disk for every other program too.
 */
export async function checkSnapshotFits(store: Store, next: NextChunk, pack: Pack): Promise<void> {
  await store.clearDraft();
  const roomBytes = store.roomBytes?.() ?? Infinity;
  const counter = {
    clearDraft() {},
    writeDraft(record: StoredRecord) {
      if (endOf(record) <= roomBytes) return;
      throw new DiskFull(
        `the disk has no room for a snapshot, which needs more than the ${showMib(roomBytes)} to spare`,
      );
    },
  };
  await writeDraft(counter, 0, next, pack);
}
