import { invalidOption } from "../../base/coded-error.js";
import type { Settings } from "../../base/settings/settings.js";
import type { LogLevel } from "../../base/surroundings.js";
import { applySettings, newSettings } from "../../border/options.js";
import type { CommandDefinition } from "./custom-commands.js";

export interface EngineOptions {
  /** Whether transactions and scripts roll back when they fail. A session can override this. */
  readonly atomic?: boolean;
  /** Settings as CONFIG SET takes them, such as `{ maxmemory: "100mb" }`. An undefined value is ignored. */
  readonly settings?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Commands of your own, from `defineCommand`. */
  readonly commands?: readonly CommandDefinition[];
  /** The engine's clock, which returns Unix time in milliseconds. The default is `Date.now`. */
  readonly now?: () => number;
  /** Makes SPOP, RANDOMKEY and the other random choices the same in every run. */
  readonly seed?: number;
  /** Gets warnings, failed scripts, and what scripts pass to `redis.log`. The engine prints nothing by itself. */
  readonly onLog?: (level: LogLevel, message: string) => void;
}

export const ENGINE_OPTION_TYPES: Record<keyof EngineOptions, string> = {
  atomic: "boolean",
  settings: "object",
  commands: "array",
  now: "function",
  seed: "number",
  onLog: "function",
};

export function settingsFor({ atomic = false, settings: given = {} }: EngineOptions): Settings {
  const settings = newSettings();
  applySettings(settings, { atomic, "latency-tracking": false });
  applySettings(settings, given, (name, spelling) => {
    if (settings.table.describe(name).needsServer) throw invalidOption(`Only a server has the setting '${spelling}'`);
  });
  return settings;
}
