import { setTimeout as sleep } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { startThread } from "../../runtime/installation.js";
import { type CheckpointThreadData, COPIED, COPYING, IDLE } from "./checkpoint-protocol.js";
import checkpointThread from "./checkpoint-thread.js?thread";
import { checkpoint, type Database } from "./driver.js";
import { PAGE_BYTES } from "./files.js";

const MIB_PAGES = (1024 * 1024) / PAGE_BYTES;
const CYCLE_PAGES = 32 * MIB_PAGES;
/** Commits wait for the checkpoint thread once the WAL has grown by this much more. */
const OVERRUN_PAGES = 96 * MIB_PAGES;
const OVERRUN_WAIT_MS = 10_000;
const KEPT_FILE_BYTES = 64 * 1024 * 1024;
const MEASURE_EVERY_PAGES = MIB_PAGES;
/** A commit also rewrites a leaf, and often its parent and the file's header. */
const PAGES_PER_COMMIT = 3;

/**
 * Keeps the WAL short. SQLite starts it afresh only when all of it is in the main file, which never happens beside
 * a busy writer. So a thread copies the bulk, and the writer copies the last few pages between two commits.
 */
export class WalKeeper {
  readonly #db: Database;
  readonly #shared: CheckpointThreadData;
  #thread: Worker | undefined;
  #unmeasuredPages = 0;
  #nextCycleAtPages = CYCLE_PAGES;

  constructor(db: Database, path: string, fd: number) {
    this.#db = db;
    this.#shared = { path, fd, state: new Int32Array(new SharedArrayBuffer(4)) };
    db.exec(`PRAGMA journal_size_limit = ${KEPT_FILE_BYTES}`);
  }

  /** Throws if the WAL is due to be emptied and cannot be. Needs no turn of the event loop. */
  beforeWrite(bytes: number): void {
    if (this.#unmeasuredPages >= MEASURE_EVERY_PAGES) this.#measure();
    if (this.#state === COPIED) this.#finishCycle();
    this.#unmeasuredPages += PAGES_PER_COMMIT + bytes / PAGE_BYTES;
  }

  /** Gives the WAL's disk space back, and says whether it could: a reader may still need it. */
  async empty(): Promise<boolean> {
    if (this.#state === IDLE && checkpoint(this.#db, "NOOP").log > MIB_PAGES) this.#startCycle();
    await this.#threadAtRest();
    const patienceMs = this.#db.pragma("busy_timeout", { simple: true });
    this.#db.exec("PRAGMA busy_timeout = 0");
    try {
      return checkpoint(this.#db, "TRUNCATE").busy === 0;
    } finally {
      this.#db.exec(`PRAGMA busy_timeout = ${patienceMs}`);
    }
  }

  async close(): Promise<void> {
    await this.#threadAtRest();
    await this.#thread?.terminate();
  }

  get #state(): number {
    return Atomics.load(this.#shared.state, 0);
  }

  async #threadAtRest(): Promise<void> {
    while (this.#state === COPYING) await sleep(1);
  }

  #measure(): void {
    this.#unmeasuredPages = 0;
    const pages = checkpoint(this.#db, "NOOP").log;
    this.#nextCycleAtPages = Math.min(this.#nextCycleAtPages, pages + CYCLE_PAGES);
    if (pages < this.#nextCycleAtPages) return;
    if (this.#state === IDLE) this.#startCycle();
    if (pages >= this.#nextCycleAtPages + OVERRUN_PAGES) Atomics.wait(this.#shared.state, 0, COPYING, OVERRUN_WAIT_MS);
  }

  #startCycle(): void {
    this.#thread ??= this.#spawn();
    Atomics.store(this.#shared.state, 0, COPYING);
    this.#thread.postMessage(undefined);
  }

  #finishCycle(): void {
    const { log, checkpointed } = checkpoint(this.#db, "PASSIVE");
    Atomics.store(this.#shared.state, 0, IDLE);
    // While a reader holds the WAL back, trying again at once would only slow commits down.
    this.#nextCycleAtPages = checkpointed < log ? log + CYCLE_PAGES : CYCLE_PAGES;
  }

  #spawn(): Worker {
    const thread = startThread(checkpointThread, { workerData: this.#shared });
    thread.on("error", () => {
      // The writer then copies everything itself: slower, and as safe.
      this.#thread = undefined;
      Atomics.store(this.#shared.state, 0, COPIED);
    });
    thread.unref();
    return thread;
  }
}
