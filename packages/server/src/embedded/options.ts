import { resolve } from "node:path";
import { findSetting, Settings, type SettingValues, settingText } from "@onelane/engine/basics";
import { applySetting } from "../config/configuration.js";

export interface ServerOptions {
  /** The default, 0, takes any free port. */
  readonly port?: number;
  /** The folder that keeps the data. Without one the server is in memory, and touches no file. */
  readonly dir?: string;
  /** Makes SPOP, RANDOMKEY and the other random choices the same in every run. */
  readonly seed?: number;
  /** Any other setting, as the binary takes it: `{ requirepass: "secret" }`. One that is undefined is left alone. */
  readonly settings?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** The server prints nothing by itself. */
  readonly onLog?: (level: "debug" | "verbose" | "notice" | "warning", message: string) => void;
}

export function checkOptions(options: ServerOptions): void {
  if (typeof options !== "object" || options === null) throw new TypeError("The options must be an object");
  const { port, dir, seed, settings, onLog = () => {}, ...others } = options;
  const [name] = Object.keys(others);
  if (name !== undefined) {
    throw new TypeError(`Unknown option '${name}'${findSetting(name) ? ". Give it in 'settings'" : ""}`);
  }
  if (typeof onLog !== "function") throw new TypeError("The option 'onLog' must be a function");
  if (dir !== undefined && (typeof dir !== "string" || dir === "")) {
    throw new TypeError("The option 'dir' must be a folder's path. Leave it out for a server in memory");
  }
}

/** @internal */
export function settingsFor({ port = 0, dir, settings: spelt }: ServerOptions): SettingValues {
  const given = new Map<string, string>();
  for (const [spelling, value] of Object.entries({ dir, ...spelt })) {
    if (value !== undefined && value !== null) given.set(findSetting(spelling) ?? spelling, settingText(value));
  }
  // Now, so that a restart finds the data wherever the process has gone since.
  const folder = given.get("dir") || dir;
  if (folder !== undefined) given.set("dir", resolve(folder));
  const inMemory = folder === undefined && { dir: "", appendonly: Boolean(given.get("store")), save: "" };

  const settings = new Settings();
  for (const [name, value] of [...Object.entries({ bind: "127.0.0.1", port, ...inMemory }), ...given]) {
    applySetting(settings, name, settingText(value));
  }
  if (settings.values["io-threads"] > 1) throw new RangeError("A server inside another program has one I/O thread");
  return settings.values;
}
