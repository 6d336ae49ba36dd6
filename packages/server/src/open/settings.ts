import { applySettings, invalidOption, newSettings, type SettingName, type Settings } from "@onelane/engine/border";

/** Settings as a program gives them. */
export type GivenSettings = Readonly<Record<string, string | number | boolean | undefined>>;

/** Settings in one spelling, so that "1gb" and 1073741824 compare as equal. The values are byte strings. */
export type PlainSettings = Readonly<Partial<Record<SettingName, string>>>;

/** The processes find each other through the store and the address, and the password keeps everyone else out. */
const OURS =
  /^(dir|store|appendonly|bind|(tls-|rest-)?port|unixsocket|requirepass|aclfile|rest-token|logfile|pidfile|daemonize)$/;

export function plainSettings(given: GivenSettings): PlainSettings {
  const [settings, defaults, names] = [newSettings(), newSettings(), [] as SettingName[]];
  applySettings(settings, given, (name) => names.push(name));
  const changed = (name: SettingName) => settings.format(name) !== defaults.format(name);
  const refused = names.find((name) => OURS.test(name) && (name !== "appendonly" || changed(name)));
  if (refused)
    throw invalidOption(
      `open chooses the setting '${refused}' itself. To set it, run a server with the onelane command`,
    );
  return Object.fromEntries(names.map((name) => [name, settings.format(name)]));
}

export function settingsFrom(plain: PlainSettings): Settings {
  const settings = newSettings();
  for (const [name, text] of Object.entries(plain) as [SettingName, string][])
    settings.set(name, settings.parse(name, text));
  return settings;
}

/** Describes each setting of `wanted` that a server which was started with `running` has otherwise. */
export function differingSettings(wanted: PlainSettings, running: PlainSettings): string[] {
  const settings = settingsFrom(running);
  const describe = (name: SettingName) =>
    settings.table.describe(name).isSecret
      ? `another ${name}`
      : `${name} "${settings.format(name)}" rather than "${wanted[name]}"`;
  return (Object.keys(wanted) as SettingName[]).filter((name) => settings.format(name) !== wanted[name]).map(describe);
}
