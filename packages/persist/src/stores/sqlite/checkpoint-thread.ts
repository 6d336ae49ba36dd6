// Copies the WAL into the main file, and syncs both, while the writer goes on committing.
import { fdatasyncSync } from "node:fs";
import { parentPort, workerData } from "node:worker_threads";
import { type CheckpointThreadData, COPIED } from "./checkpoint-protocol.js";
import { checkpoint, connectToWrite } from "./driver.js";

const PASSES_MAX = 4;
const FEW_PAGES = 256;

const { path, fd, state }: CheckpointThreadData = workerData;

/** Each pass copies what was committed during the one before, so that little is left for the writer. */
function copy(): void {
  const db = connectToWrite(path);
  try {
    let copied = 0;
    for (let pass = 0; pass < PASSES_MAX; pass++) {
      const { checkpointed } = checkpoint(db, "PASSIVE");
      fdatasyncSync(fd); // SQLite leaves this to the pass that catches up, which is the writer's.
      if (checkpointed - copied < FEW_PAGES) return;
      copied = checkpointed;
    }
  } finally {
    db.close();
  }
}

parentPort?.on("message", () => {
  try {
    copy();
  } catch {
    // The writer's own pass comes next. It does whatever is left, and reports a fault that lasts.
  }
  Atomics.store(state, 0, COPIED);
  Atomics.notify(state, 0);
});
