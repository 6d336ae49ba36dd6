// How `Engine`, `startServer` and `attach` check their options, and find one another.
import { invalidOption } from "../coded-error.js";
import { InvalidSetting } from "../settings/kinds.js";
import { findSetting, type Settings, settingText } from "../settings/settings.js";
import type { SettingName } from "../settings/table.js";
import { toByteString } from "../text/bytes.js";

/** Where an `Engine` keeps its `EngineCore` for `attach`, which may come from another package's bundle. */
export const CORE = Symbol.for("onelane.core");

/** For each option, the name of its type, or the values that it may have. */
export type OptionTypes<Options> = Readonly<Record<keyof Options, string | readonly string[]>>;

function typeName(value: unknown): string {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/** For callers without a type checker, whose slip would otherwise pass unseen or fail far from its cause. */
export function checkOptions<Options extends object>(options: Options, types: OptionTypes<Options>): void {
  if (typeName(options) !== "object") throw invalidOption(`The options must be an object, not ${typeName(options)}`);
  for (const [name, value] of Object.entries(options)) {
    if (!Object.hasOwn(types, name)) {
      const isSetting = "settings" in types && findSetting(name) !== undefined;
      const hint = isSetting ? "Give it in 'settings'" : `The options are: ${Object.keys(types).join(", ")}`;
      throw invalidOption(`Unknown option '${name}'. ${hint}`);
    }
    const type = types[name as keyof Options];
    if (value === undefined || (typeof type === "string" ? typeName(value) === type : type.includes(value))) continue;
    const wanted = typeof type === "string" ? `of type ${type}, not ${typeName(value)}` : `one of: ${type.join(", ")}`;
    throw invalidOption(`The option '${name}' must be ${wanted}`);
  }
}

/** Applies settings as a program gives them. One that is undefined is left alone. `check` may refuse one by throwing. */
export function applySettings(
  settings: Settings,
  given: Readonly<Record<string, string | number | boolean | undefined>>,
  check?: (name: SettingName, spelling: string) => void,
): void {
  for (const [spelling, value] of Object.entries(given)) {
    if (value === undefined || value === null) continue;
    const name = findSetting(spelling);
    if (name === undefined) throw invalidOption(`Unknown setting '${spelling}'`);
    check?.(name, spelling);
    try {
      settings.set(name, settings.parse(name, toByteString(settingText(value))));
    } catch (error) {
      throw error instanceof InvalidSetting ? invalidOption(`Bad value for '${spelling}': ${error.message}`) : error;
    }
  }
}
