import { resolve } from "node:path";
import {
  applySettings,
  checkOptions,
  fromByteString,
  invalidOption,
  newSettings,
  type SettingValues,
} from "@onelane/engine/border";
import { turnRestOn } from "../rest/access.js";

export interface ServerOptions {
  /** The default, 0, takes any free port. */
  readonly port?: number;
  /** The folder that keeps the data. Without one the server is in memory, and touches no file. */
  readonly dir?: string;
  /** Also serves Upstash's REST protocol, on a free port and with a random token. See `Server.rest`. */
  readonly rest?: boolean;
  /** Makes SPOP, RANDOMKEY and the other random choices the same in every run. */
  readonly seed?: number;
  /** Any other setting, as the binary takes it: `{ requirepass: "secret" }`. One that is undefined is left alone. */
  readonly settings?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** The server prints nothing by itself. */
  readonly onLog?: (level: "debug" | "verbose" | "notice" | "warning", message: string) => void;
}

/** @internal */
export function settingsFor(options: ServerOptions): SettingValues {
  checkOptions(options, {
    port: "number",
    dir: "string",
    rest: "boolean",
    seed: "number",
    settings: "object",
    onLog: "function",
  });
  const { port = 0, dir, settings: given = {} } = options;
  if (dir === "") throw invalidOption("The option 'dir' must be a folder's path. Leave it out for a server in memory");

  const settings = newSettings();
  const apply = (defaults: NonNullable<ServerOptions["settings"]>) => {
    applySettings(settings, defaults);
    applySettings(settings, given);
  };
  apply({ bind: "127.0.0.1", port, dir: "" });
  const folder = fromByteString(settings.values.dir) || dir;
  if (folder === undefined) apply({ appendonly: settings.values.store !== "", save: "" });
  // Resolved now, so that a restart finds the data wherever the process has gone since.
  else applySettings(settings, { dir: resolve(folder) });
  if (settings.values["io-threads"] > 1) throw invalidOption("A server inside another program has one I/O thread");
  if (options.rest || settings.values["rest-port"] !== 0) turnRestOn(settings);
  return settings.values;
}
