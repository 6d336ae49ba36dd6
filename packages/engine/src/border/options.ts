// How `Engine`, `startServer` and `attach` apply their settings, and find one another.
import { invalidOption } from "../base/coded-error.js";
import { InvalidSetting } from "../base/settings/kinds.js";
import { Settings, SettingTable, settingText } from "../base/settings/settings.js";
import type { SettingName, SettingValues } from "../base/settings/table.js";
import { toByteString } from "../base/text/bytes.js";
import { MANIFESTS } from "../modules/manifests.js";

/** Where an `Engine` keeps its `EngineCore` for `attach`, which may come from another package's bundle. */
export const CORE = Symbol.for("onelane.core");

export const SETTING_TABLE = new SettingTable(MANIFESTS);

/** Makes settings with the default values, or with values that another thread has sent. */
export const newSettings = (values?: SettingValues) => new Settings(SETTING_TABLE, values);

/** Applies settings from a program's options, skipping undefined values. `check` may refuse one by throwing. */
export function applySettings(
  settings: Settings,
  given: Readonly<Record<string, string | number | boolean | undefined>>,
  check?: (name: SettingName, spelling: string) => void,
): void {
  for (const [spelling, value] of Object.entries(given)) {
    if (value === undefined || value === null) continue;
    const name = settings.table.find(spelling);
    if (name === undefined) throw invalidOption(`Unknown setting '${spelling}'`);
    check?.(name, spelling);
    try {
      settings.set(name, settings.parse(name, toByteString(settingText(value))));
    } catch (error) {
      throw error instanceof InvalidSetting ? invalidOption(`Bad value for '${spelling}': ${error.message}`) : error;
    }
  }
}
