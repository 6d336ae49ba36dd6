import { performance } from "node:perf_hooks";
import { createLane } from "../create-lane.js";
import type { JournalBatch } from "../keyspace/journal.js";
import type { LogLevel } from "../lane/host.js";
import { Replayer } from "../lane/replayer.js";
import { loadSnapshotChunk } from "../rdb/loaders.js";
import { type Snapshot, startSnapshot } from "../rdb/snapshot.js";
import { InvalidSetting } from "../settings/kinds.js";
import { describeSetting, findSetting, Settings, settingText } from "../settings/settings.js";
import { seededRandom } from "../structures/random.js";
import { fromByteString, toByteString } from "../text/bytes.js";
import { type CommandDefinition, toSpec } from "./custom-commands.js";
import { Driver } from "./driver.js";
import { LocalSession, type Session } from "./session.js";

export interface EngineOptions {
  /** Whether transactions and scripts roll back when they fail. A session can say otherwise. */
  readonly atomic?: boolean;
  /** As CONFIG SET takes them: `{ maxmemory: "100mb", "lua-time-limit": 250 }`. */
  readonly settings?: Readonly<Record<string, string | number | boolean>>;
  /** Commands of your own, from `defineCommand`. */
  readonly commands?: readonly CommandDefinition[];
  /** Unix time in milliseconds. The default is `Date.now`. */
  readonly now?: () => number;
  /** Makes SPOP, RANDOMKEY and the other random choices the same in every run. */
  readonly seed?: number;
  /** Gets warnings, and what scripts pass to `redis.log`. The engine prints nothing by itself. */
  readonly onLog?: (level: LogLevel, message: string) => void;
}

function settingsFor({ atomic = false, settings: given = {} }: EngineOptions): Settings {
  const settings = new Settings();
  for (const [spelling, value] of Object.entries({ atomic, "latency-tracking": false, ...given })) {
    const name = findSetting(spelling);
    if (name === undefined) throw new TypeError(`Unknown setting '${spelling}'`);
    if (describeSetting(name).needsServer) throw new TypeError(`Only a server has the setting '${spelling}'`);
    try {
      settings.set(name, settings.parse(name, toByteString(settingText(value))));
    } catch (error) {
      throw error instanceof InvalidSetting ? new TypeError(`Bad value for '${spelling}': ${error.message}`) : error;
    }
  }
  return settings;
}

/** Redis's commands, transactions and scripts on data in this thread. Engines share nothing, and keep no process alive. */
export class Engine implements Disposable {
  readonly #driver: Driver;
  readonly #replayer: Replayer;

  constructor(options: EngineOptions = {}) {
    const { now, seed, onLog, commands = [] } = options;
    const lane = createLane(
      {
        clock: { monotonicMs: () => performance.now(), unixMs: () => (now === undefined ? Date.now() : now()) },
        random: seed === undefined ? Math.random : seededRandom(seed),
        // Later, since a listener that threw or called the engine would break into a running command.
        log: (level, message) => onLog && queueMicrotask(() => onLog(level, fromByteString(message))),
        isServer: false,
      },
      settingsFor(options),
    );
    lane.commands.add(commands.map(toSpec));
    this.#driver = new Driver(lane);
    this.#replayer = new Replayer(lane);
  }

  /** Opens a session. `atomic` chooses, for this one, whether transactions and scripts roll back. */
  session({ atomic }: { readonly atomic?: boolean } = {}): Session {
    return new LocalSession(this.#driver, atomic);
  }

  /** Expires keys and times out waits now. It happens by itself too: this is for when you have moved your own clock. */
  tick(): void {
    this.#driver.tick();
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
  startSnapshot(): Snapshot {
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
