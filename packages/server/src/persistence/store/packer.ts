import { realpathSync } from "node:fs";
import { packChunkSync, threadText } from "@onelane/persist/internal";
import { Piscina } from "piscina";
import packThread from "./pack-thread.js?thread";
import { PACK_TASK } from "./protocol.js";
import { fromMessage, ownedMemory, toMessage } from "./transfer.js";

const POOL_IDLE_MS = 10_000;

/** Node cannot start a thread once its working folder has been removed, which is just when a snapshot is needed most. */
function mayStartThread(): boolean {
  try {
    realpathSync.native(".");
    return true;
  } catch {
    return false;
  }
}

/** Compresses the chunks of snapshots on a further thread, which is there only while it is needed. */
export class Packer {
  private pool: Piscina<DataView, DataView> | undefined;

  readonly pack = (chunk: Uint8Array): Uint8Array | Promise<Uint8Array> => {
    if (!this.pool?.threads.length && !mayStartThread()) return packChunkSync(chunk);
    this.pool ??= this.createPool();
    const { pool } = this;
    return new Promise((resolve, reject) => {
      // A thread that cannot start, as when descriptors have run out, is reported on the pool and not to its tasks.
      pool.once("error", reject);
      pool
        .run(toMessage(chunk), { transferList: ownedMemory(chunk) })
        .then(fromMessage)
        .then(resolve, reject)
        .finally(() => pool.off("error", reject));
    });
  };

  private createPool(): Piscina<DataView, DataView> {
    const pool = new Piscina<DataView, DataView>({
      ...{ script: threadText(packThread) }, // piscina.patch adds this option.
      filename: PACK_TASK,
      minThreads: 0,
      maxThreads: 1,
      concurrentTasksPerWorker: 3,
      idleTimeout: POOL_IDLE_MS,
      execArgv: [],
    });
    // Such a pool never starts a thread again, so the next compaction gets a new one.
    return pool.on("error", () => {
      if (this.pool === pool) this.pool = undefined;
    });
  }
}
