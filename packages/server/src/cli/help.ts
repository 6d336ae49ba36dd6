import { SETTING_TABLE } from "@onelane/engine/border";
import { SUBCOMMANDS } from "./subcommands.js";

export const RUN_USAGE = "onelane run [redis.conf] [--rest] [--setting value ...] -- <command> [argument ...]";

export const URL_USAGE = "onelane url <folder>";

export function helpText(): string {
  const settings = SETTING_TABLE.names
    .map((name) => ({ name, ...SETTING_TABLE.describe(name) }))
    .filter(({ isInert, honouredValues }) => !isInert && honouredValues === undefined);
  return [
    "Usage: onelane [redis.conf] [--setting value ...]",
    "       onelane --help | --version",
    `       ${RUN_USAGE}`,
    "           Runs a command with REDIS_URL, REDIS_HOST and REDIS_PORT set to a server in memory, and exits with its code.",
    "           --rest also sets the URL and token of UPSTASH_REDIS_REST_* and KV_REST_API_*.",
    `       ${URL_USAGE}`,
    "           Prints the URL of the server that open has started for a folder, with its password.",
    ...Object.entries(SUBCOMMANDS).map(
      ([name, { usage, summary }]) => `       onelane ${name} ${usage}\n           ${summary}`,
    ),
    "",
    "A Redis-compatible server. Settings have redis-server's names:",
    "",
    ...settings.map(
      ({ name, kind, defaultText, summary }) =>
        `  --${name} <${kind.hint}>\n      ${summary} Default: ${defaultText || '""'}`,
    ),
  ].join("\n");
}
