import { clip, err, SYNTAX } from "../../base/protocol/errors.js";
import { mapReply, OK } from "../../base/protocol/reply.js";
import { InvalidSetting } from "../../base/settings/kinds.js";
import { type Settings, SettingTable } from "../../base/settings/settings.js";
import type { SettingName } from "../../base/settings/table.js";
import { keyword } from "../../base/text/bytes.js";
import { matchesGlob } from "../../base/text/glob.js";
import type { Client } from "../../lane/dispatch/client.js";
import { defineCommands } from "../define.js";

const failed = (spelling: string, reason: string) =>
  err(`CONFIG SET failed (possibly related to argument '${spelling}') - ${reason}`);

const { find, describe } = new SettingTable();

/** Logs hide the value of any name that the core does not know, since it may be a misspelt secret setting. */
function isSecretSetting(spelling: string): boolean {
  const name = find(spelling);
  return name === undefined || describe(name).isSecret === true;
}

/** Tools reapply whole config files, so an immutable setting is accepted if it is given its current value. */
function changeableSetting({ lane }: Client, spelling: string, text: string): SettingName {
  const name = lane.settings.table.find(spelling);
  if (name === undefined) throw err(`Unknown option or number of arguments for CONFIG SET - '${clip(spelling)}'`);
  const { isImmutable, needsServer } = lane.settings.table.describe(name);
  if (isImmutable && text !== shownValue(lane.settings, name)) throw failed(spelling, "can't set immutable config");
  if (needsServer && !lane.host.isServer) throw failed(spelling, "only a server has this setting");
  return name;
}

function shownValue(settings: Settings, name: SettingName): string {
  const text = settings.format(name);
  return settings.table.describe(name).conceal?.(text) ?? text;
}

function parsed(settings: Settings, name: SettingName, text: string) {
  try {
    return settings.parse(name, text);
  } catch (error) {
    throw error instanceof InvalidSetting ? failed(name, error.message) : error;
  }
}

/** Applies all the changes or none. */
function applyAll(settings: Settings, changes: Map<SettingName, string>): void {
  const values = [...changes]
    .filter(([name]) => !settings.table.describe(name).isImmutable)
    .map(([name, text]) => [name, parsed(settings, name, text)] as const);
  const refusal = settings.change(new Map(values));
  if (refusal !== undefined) throw failed(refusal.name, refusal.reason);
}

export const configCommands = defineCommands("server", [
  {
    name: "config|get",
    summary: "Reads the settings whose names match.",
    syntax: "pattern...",
    arity: -3,
    flags: ["admin", "noscript", "loading", "stale"],
    isReversible: true,
    run({ lane }, args) {
      const patterns = args.map(keyword);
      const { table } = lane.settings;
      const found = [...table.spellings].filter(([spelling, name]) =>
        table.describe(name).isHidden
          ? patterns.includes(spelling)
          : patterns.some((pattern) => matchesGlob(pattern, spelling)),
      );
      return mapReply(found.flatMap(([spelling, name]) => [spelling, shownValue(lane.settings, name)]));
    },
  },
  {
    name: "config|set",
    summary: "Changes settings: all of them, or none.",
    syntax: "<parameter value>...",
    arity: -4,
    flags: ["admin", "noscript", "loading", "stale"],
    isSecret: (args, index) => index > 0 && index % 2 === 0 && isSecretSetting(args[index - 1]),
    run(client, args) {
      if (args.length % 2 !== 0) throw SYNTAX;
      const changes = new Map<SettingName, string>();
      for (let i = 0; i < args.length; i += 2) {
        const name = changeableSetting(client, args[i], args[i + 1]);
        if (changes.has(name)) throw failed(args[i], "duplicate parameter");
        changes.set(name, args[i + 1]);
      }
      applyAll(client.lane.settings, changes);
      return client.lane.host.confirmSettings?.(client) ?? OK;
    },
  },
]);
