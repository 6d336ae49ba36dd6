import { join } from "node:path";
import { messageOf, StoreError } from "../errors.js";
import { endOf, isSound, type Series } from "../format/records.js";
import { hasCode } from "../runtime/files.js";
import type { Store, StoredRecord } from "../store.js";
import { type Block, type Index, nameBefore, readBlock } from "./file.js";
import type { HistoryFolder } from "./folder.js";
import type { Generation } from "./generation.js";

export type ReadableGeneration = Generation & Pick<Store, "readLog" | "readSnapshot">;

/** Its code is not "damaged", since that would tell users to give up a store that is sound. */
export class UnreadableHistory extends StoreError {
  /** A running server removes old history at any time. */
  readonly isRemoved: boolean;

  constructor(path: string, cause: unknown) {
    const isRemoved = hasCode(cause, "ENOENT");
    const fault = isRemoved ? "was removed while being read" : `cannot be read (${messageOf(cause)})`;
    super("refused", `The history in ${path} ${fault}. The store itself is not affected`);
    this.isRemoved = isRemoved;
  }
}

/** The file is open only while a block is read, so that a slow reader does not keep its room from being freed. */
export function readableOf(folder: HistoryFolder, index: Index): ReadableGeneration {
  const path = join(folder.path, nameBefore(index.next));

  function readerOf(series: Series, blocks: readonly Block[]) {
    // One read usually starts in the block where the last one ended.
    let latest: { readonly block: Block; readonly records: StoredRecord[] } | undefined;
    return (from: number, to: number): StoredRecord[] => {
      const found = blocks
        .filter(([start, end]) => start < to && end > from)
        .flatMap((block) => {
          if (latest?.block !== block) latest = { block, records: readVerified(path, series, block) };
          return latest.records.filter(({ position }) => position >= from && position < to);
        });
      if (latest?.block === blocks.at(-1)) latest = undefined;
      return found;
    };
  }

  return {
    ...index,
    readLog: readerOf("log", index.logBlocks),
    readSnapshot: readerOf(`snapshot ${index.snapshot.position}`, index.snapshotBlocks),
  };
}

function readVerified(path: string, series: Series, block: Block): StoredRecord[] {
  try {
    const records = readBlock(path, block);
    const last = records.at(-1);
    if (last !== undefined && endOf(last) === block[1] && records.every((record) => isSound(series, record)))
      return records;
    throw new Error("a record fails its checksum");
  } catch (error) {
    throw new UnreadableHistory(path, error);
  }
}
