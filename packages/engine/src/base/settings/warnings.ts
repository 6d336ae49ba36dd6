import type { Logger } from "../surroundings.js";
import type { Settings } from "./settings.js";

/** Logs one warning whenever a setting takes on a value that is not honoured, at the start or through CONFIG SET. */
export function warnOfUnhonouredSettings(settings: Settings, logger: Logger): void {
  for (const name of settings.table.names) {
    const { honouredValues, summary } = settings.table.describe(name);
    if (honouredValues === undefined) continue;
    let previous: string | undefined;
    settings.watch(name, () => {
      const text = settings.format(name);
      // The value is left out, since it may be a password.
      if (text !== previous && !honouredValues.includes(text)) logger.log("warning", `${name} is ignored. ${summary}`);
      previous = text;
    });
  }
}
