import { EngineCore, fromByteString, newSettings } from "@onelane/engine/border";
import { serverProbe } from "../../serving/memory-probe.js";
import { ServerClock } from "../../serving/server-clock.js";

const DATABASES_MAX = 4096;

/** An engine without clients, which can take the data of any store. */
export function createOfflineEngine(): EngineCore {
  const settings = newSettings();
  settings.set("databases", DATABASES_MAX);
  const log = (_: string, message: string) => console.error(fromByteString(message));
  return new EngineCore(
    { clock: new ServerClock(), random: Math.random, log, memory: serverProbe(), isServer: false },
    settings,
  );
}
