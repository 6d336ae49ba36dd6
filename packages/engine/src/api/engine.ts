import { performance } from "node:perf_hooks";
import { invalidOption } from "../coded-error.js";
import { CORE, checkOptions } from "../host/options.js";
import { threadProbe } from "../memory/probe.js";
import { seededRandom } from "../structures/random.js";
import { fromByteString } from "../text/bytes.js";
import { toSpec } from "./custom-commands.js";
import { afterCall, Driver } from "./driver.js";
import { ENGINE_OPTION_TYPES, type EngineOptions, settingsFor } from "./options.js";
import { LocalSession, type Session } from "./session.js";

export type { EngineOptions };

/** Redis's commands, transactions and scripts on data in this thread. Engines share nothing, and keep no process alive. */
export class Engine implements Disposable {
  readonly #driver: Driver;

  constructor(options: EngineOptions = {}) {
    checkOptions(options, ENGINE_OPTION_TYPES);
    const { now, seed, onLog, commands = [] } = options;
    this.#driver = new Driver(
      {
        clock: { monotonicMs: () => performance.now(), unixMs: () => (now === undefined ? Date.now() : now()) },
        random: seed === undefined ? Math.random : seededRandom(seed),
        log: (level, message) => onLog && afterCall(() => onLog(level, fromByteString(message))),
        memory: threadProbe({ isShared: true }),
        isServer: false,
      },
      settingsFor(options),
    );
    const { core } = this.#driver;
    if (!Number.isFinite(core.nowMs)) throw invalidOption("The option 'now' must return Unix time in milliseconds");
    core.commands.add(commands.map(toSpec));
    Object.defineProperty(this, CORE, { value: core });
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
}
