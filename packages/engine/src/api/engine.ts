import { performance } from "node:perf_hooks";
import { createLane } from "../create-lane.js";
import type { JournalBatch } from "../keyspace/journal.js";
import { Replayer } from "../lane/replayer.js";
import { loadSnapshotChunk } from "../rdb/loaders.js";
import { startSnapshot } from "../rdb/snapshot.js";
import { seededRandom } from "../structures/random.js";
import { fromByteString } from "../text/bytes.js";
import { toSpec } from "./custom-commands.js";
import { afterCall, Driver } from "./driver.js";
import { checkOptions, ENGINE_OPTION_TYPES, type EngineOptions, settingsFor } from "./options.js";
import { LocalSession, type Session } from "./session.js";

export type { EngineOptions };

/** Redis's commands, transactions and scripts on data in this thread. Engines share nothing, and keep no process alive. */
export class Engine implements Disposable {
  readonly #driver: Driver;
  readonly #replayer: Replayer;

  constructor(options: EngineOptions = {}) {
    checkOptions(options, ENGINE_OPTION_TYPES);
    const { now, seed, onLog, commands = [] } = options;
    const lane = createLane(
      {
        clock: { monotonicMs: () => performance.now(), unixMs: () => (now === undefined ? Date.now() : now()) },
        random: seed === undefined ? Math.random : seededRandom(seed),
        log: (level, message) => onLog && afterCall(() => onLog(level, fromByteString(message))),
        isServer: false,
      },
      settingsFor(options),
    );
    if (!Number.isFinite(lane.nowMs)) throw new TypeError("The option 'now' must return Unix time in milliseconds");
    lane.commands.add(commands.map(toSpec));
    this.#driver = new Driver(lane);
    this.#replayer = new Replayer(lane);
  }

  /** Opens a session. `atomic` chooses, for this one, whether transactions and scripts roll back. */
  session(options: { readonly atomic?: boolean } = {}): Session {
    checkOptions(options, { atomic: "boolean" });
    this.#driver.checkOpen();
    return new LocalSession(this.#driver, options.atomic);
  }

  /** Expires keys and times out waits now. It happens by itself too: this is for when you have moved your own clock. */
  tick(): void {
    this.#driver.tick("all");
  }

  /** Closes every session. */
  close(): void {
    this.#driver.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  // The rest is what `attach` in @onelane/persist works through, and is not for programs to call.

  /** For `attach`. Commands get LOADING until the returned function is called. */
  beginLoading(): () => void {
    this.#driver.checkOpen();
    const { conditions, shared } = this.#driver.lane;
    if (shared.changeCount > 0 || shared.journal.isRecording || conditions.isLoading) {
      throw new Error("A store can be attached only to a new engine, before anything is written to it");
    }
    conditions.isLoading = true;
    return () => {
      conditions.isLoading = false;
      this.#driver.settle();
    };
  }

  /** For `attach`. */
  onJournal(listener: (batch: JournalBatch) => void): () => void {
    return this.#driver.onJournal(listener);
  }

  /** For `attach`. */
  startSnapshot(): { next(): Uint8Array | undefined; cancel(): void } {
    return startSnapshot(this.#driver.lane, { rdbVersion: 11 });
  }

  /** For `attach`. */
  loadSnapshotChunk(chunk: Uint8Array): void {
    loadSnapshotChunk(this.#driver.lane, chunk);
  }

  /** For `attach`. */
  replay(command: string[]): void {
    this.#replayer.apply(command);
  }
}
