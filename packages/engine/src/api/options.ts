import type { LogLevel } from "../lane/host.js";
import { InvalidSetting } from "../settings/kinds.js";
import { describeSetting, findSetting, Settings, settingText } from "../settings/settings.js";
import { toByteString } from "../text/bytes.js";
import type { CommandDefinition } from "./custom-commands.js";

export interface EngineOptions {
  /** Whether transactions and scripts roll back when they fail. A session can say otherwise. */
  readonly atomic?: boolean;
  /** As CONFIG SET takes them: `{ maxmemory: "100mb", "lua-time-limit": 250 }`. One that is undefined is left alone. */
  readonly settings?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** Commands of your own, from `defineCommand`. */
  readonly commands?: readonly CommandDefinition[];
  /** Unix time in milliseconds. The default is `Date.now`. */
  readonly now?: () => number;
  /** Makes SPOP, RANDOMKEY and the other random choices the same in every run. */
  readonly seed?: number;
  /** Gets warnings, and what scripts pass to `redis.log`. The engine prints nothing by itself. */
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

function typeName(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** For callers without a type checker, whose slip would otherwise pass unseen or fail far from its cause. */
export function checkOptions(options: object, types: Readonly<Record<string, string>>): void {
  if (typeName(options) !== "object") throw new TypeError(`The options must be an object, not ${typeName(options)}`);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) {
      throw new TypeError(`Unknown option '${name}'. The options are: ${Object.keys(types).join(", ")}`);
    }
    if (value !== undefined && typeName(value) !== types[name]) {
      throw new TypeError(`The option '${name}' must be of type ${types[name]}, not ${typeName(value)}`);
    }
  }
}

export function settingsFor({ atomic = false, settings: given = {} }: EngineOptions): Settings {
  const settings = new Settings();
  for (const [spelling, value] of [
    ["atomic", atomic],
    ["latency-tracking", false],
    ...Object.entries(given),
  ] as const) {
    if (value === undefined || value === null) continue;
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
