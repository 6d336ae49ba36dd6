import { keyword } from "../text/bytes.js";
import type { Setting } from "./definition.js";
import { InvalidSetting, yesNo } from "./kinds.js";
import { SETTINGS, type SettingName, type SettingValues } from "./table.js";

export const SETTING_NAMES = Object.keys(SETTINGS) as SettingName[];

export const describeSetting = (name: SettingName): Setting<unknown> => SETTINGS[name];

/** Every name and alias, and the setting that it means. */
export const SETTING_SPELLINGS: ReadonlyMap<string, SettingName> = new Map(
  SETTING_NAMES.flatMap((name) =>
    [name, describeSetting(name).alias ?? name].map((spelling) => [spelling, name] as const),
  ),
);

export const findSetting = (spelling: string) => SETTING_SPELLINGS.get(keyword(spelling));

/** The text for a value that a program gives. */
export function settingText(value: string | number | boolean): string {
  return typeof value === "boolean" ? yesNo.format(value) : String(value);
}

function defaultValues(): SettingValues {
  const entries = SETTING_NAMES.map((name) => [name, SETTINGS[name].kind.parse(SETTINGS[name].defaultText)]);
  return Object.fromEntries(entries);
}

/** Why `Settings.change` has changed nothing. */
export interface Refusal {
  readonly name: SettingName;
  readonly reason: string;
}

interface Group {
  readonly names: readonly SettingName[];
  readonly apply: (given: SettingName[]) => void;
}

/** The current value of every setting. Text is a byte string, as it is in CONFIG. */
export class Settings {
  private readonly watchers = new Map<SettingName, (() => void)[]>();
  private readonly groups: Group[] = [];

  /** `values` is plain data, so it can be sent to another thread. */
  constructor(readonly values: Readonly<SettingValues> = defaultValues()) {}

  format(name: SettingName): string {
    return describeSetting(name).kind.format(this.values[name]);
  }

  /** Reads a new value without applying it. Throws InvalidSetting. */
  parse<Name extends SettingName>(name: Name, text: string): SettingValues[Name] {
    return describeSetting(name).kind.parse(text, this.values[name]) as SettingValues[Name];
  }

  /** A watcher may refuse the value by throwing InvalidSetting. The caller then sets the old one again. */
  set<Name extends SettingName>(name: Name, value: SettingValues[Name]): void {
    Object.assign(this.values, { [name]: value });
    for (const apply of this.watchers.get(name) ?? []) apply();
  }

  /** Applies all the changes or none. */
  change(changes: ReadonlyMap<SettingName, SettingValues[SettingName]>): Refusal | undefined {
    const before = { ...this.values };
    const applied: SettingName[] = [];
    let suspect: SettingName | undefined;
    try {
      for (const [name, value] of changes) {
        suspect = name;
        applied.push(name);
        this.set(name, value);
      }
      for (const { names, apply } of this.groups) {
        const given = applied.filter((name) => names.includes(name));
        suspect = given[0];
        if (given.length > 0) apply(given);
      }
    } catch (error) {
      if (!(error instanceof InvalidSetting) || suspect === undefined) throw error;
      for (const name of applied) this.set(name, before[name]);
      return { name: suspect, reason: error.message };
    }
  }

  /**
   * For settings that make sense only together, as a certificate and its key do. `change` calls `apply` once, when all
   * the new values are in place and their own watchers have accepted them. It may refuse by throwing InvalidSetting,
   * and must then have changed nothing, since it is not called again for the old values.
   */
  watchGroup(names: readonly SettingName[], apply: Group["apply"]): void {
    this.groups.push({ names, apply });
  }

  /** Calls `apply` now and after each change. */
  watch<Name extends SettingName>(name: Name, apply: (value: SettingValues[Name]) => void): void {
    this.watchers.set(name, [...(this.watchers.get(name) ?? []), () => apply(this.values[name])]);
    apply(this.values[name]);
  }
}
