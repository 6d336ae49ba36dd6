import { keyword } from "../text/bytes.js";
import type { Definitions, Setting, ValuesOf } from "./definition.js";
import { InvalidSetting, yesNo } from "./kinds.js";
import { SETTINGS, type SettingName, type SettingValues } from "./table.js";

/** The definitions of all settings: the core's, and those of the modules. */
export class SettingTable {
  readonly names: readonly SettingName[];
  /** Every name and alias, and the setting that it means. */
  readonly spellings = new Map<string, SettingName>();
  private readonly definitions: Definitions;

  constructor(modules: readonly { readonly settings?: Definitions }[] = []) {
    this.definitions = Object.assign({}, SETTINGS, ...modules.map(({ settings }) => settings));
    this.names = Object.keys(this.definitions) as SettingName[];
    for (const name of this.names) this.spellings.set(name, name).set(this.describe(name).alias ?? name, name);
  }

  readonly describe = (name: SettingName): Setting<unknown> => this.definitions[name];
  readonly find = (spelling: string) => this.spellings.get(keyword(spelling));
}

/** Converts a value from a program's options to the text that CONFIG SET would take. */
export function settingText(value: string | number | boolean): string {
  return typeof value === "boolean" ? yesNo.format(value) : String(value);
}

function defaultValues({ names, describe }: SettingTable): SettingValues {
  const entries = names.map((name) => [name, describe(name).kind.parse(describe(name).defaultText)]);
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
  constructor(
    readonly table: SettingTable,
    readonly values: Readonly<SettingValues> = defaultValues(table),
  ) {}

  /** Returns `values`, typed for a module's own settings. */
  of<Some extends Definitions>(_definitions: Some): Readonly<ValuesOf<Some>> {
    return this.values as ValuesOf<Some>;
  }

  format(name: SettingName): string {
    return this.table.describe(name).kind.format(this.values[name]);
  }

  /** Reads a new value without applying it. Throws InvalidSetting. */
  parse<Name extends SettingName>(name: Name, text: string): SettingValues[Name] {
    return this.table.describe(name).kind.parse(text, this.values[name]) as SettingValues[Name];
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
