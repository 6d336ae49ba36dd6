import { findSetting, InvalidSetting, Settings, toByteString } from "@onelane/engine/basics";
import { OperatorError } from "../operator-error.js";

/** Applies one setting, given as people write it. */
export function applySetting(settings: Settings, spelling: string, text: string): void {
  const name = findSetting(spelling);
  if (name === undefined) throw new OperatorError(`Unknown setting '${spelling}'. Run onelane --help for the list`);
  try {
    settings.set(name, settings.parse(name, toByteString(text)));
  } catch (error) {
    if (!(error instanceof InvalidSetting)) throw error;
    throw new OperatorError(`Bad value for '${spelling}': ${error.message}`);
  }
}

/** Reads redis-server's flags: each `--name` is followed by the words of its value. */
export function readFlags(argv: readonly string[]): Settings {
  const settings = new Settings();
  for (let at = 0; at < argv.length; ) {
    const flag = argv[at++];
    if (!flag.startsWith("--")) throw new OperatorError(`Expected a flag such as --port, but got '${flag}'`);
    const words: string[] = [];
    while (at < argv.length && !argv[at].startsWith("--")) words.push(argv[at++]);
    if (words.length === 0) throw new OperatorError(`The flag ${flag} needs a value`);
    applySetting(settings, flag.slice(2), words.join(" "));
  }
  return settings;
}
