import { performance } from "node:perf_hooks";
import { invalidOption } from "../../base/coded-error.js";
import { checkOptions } from "../../base/option-types.js";
import { seededRandom } from "../../base/structures/random.js";
import { fromByteString } from "../../base/text/bytes.js";
import { threadProbe } from "../../border/index.js";
import { toSpec } from "./custom-commands.js";
import { afterCall, Driver, type TimerUse } from "./driver.js";
import { ENGINE_OPTION_TYPES, type EngineOptions, settingsFor } from "./options.js";

/** An engine in this thread, with the program's clock and heap. */
export function createDriver(options: EngineOptions, timerUse: TimerUse): Driver {
  checkOptions(options, ENGINE_OPTION_TYPES);
  const { now, seed, onLog, commands = [] } = options;
  const driver = new Driver(
    {
      clock: { monotonicMs: () => performance.now(), unixMs: () => (now === undefined ? Date.now() : now()) },
      random: seed === undefined ? Math.random : seededRandom(seed),
      log: (level, message) => onLog && afterCall(() => onLog(level, fromByteString(message))),
      memory: threadProbe({ isShared: true }),
      isServer: false,
    },
    settingsFor(options),
    timerUse,
  );
  if (!Number.isFinite(driver.core.nowMs))
    throw invalidOption("The option 'now' must return Unix time in milliseconds");
  driver.core.commands.add(commands.map(toSpec));
  return driver;
}
