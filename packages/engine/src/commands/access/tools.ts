import { randomBytes } from "node:crypto";
import { clip, err, SUBCOMMAND_MISUSED, wrongArity } from "../../base/protocol/errors.js";
import { Double, OK, recordReply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { explainDenial } from "../../lane/access/refusals.js";
import { integerArg } from "../arguments.js";
import { defineCommands } from "../define.js";

const PASSWORD_BITS_MAX = 4096;

function optionalArg(args: readonly string[]): string | undefined {
  if (args.length > 1) throw SUBCOMMAND_MISUSED;
  return args[0];
}

export const aclToolCommands = defineCommands("server", [
  {
    name: "acl|cat",
    summary: "Lists the categories, or the commands in one.",
    syntax: "[category]",
    arity: -2,
    flags: ["noscript", "loading", "stale"],
    isReversible: true,
    run({ lane }, args) {
      const name = optionalArg(args);
      if (name === undefined) return [...lane.commands.categories];
      const category = keyword(name);
      if (!lane.commands.categories.has(category)) throw err(`Unknown category '${clip(name)}'`);
      return lane.commands.all().flatMap((command) => (command.categories.has(category) ? command.name : []));
    },
  },
  {
    name: "acl|genpass",
    summary: "Makes a random password, of 256 bits unless told otherwise.",
    syntax: "[bits]",
    arity: -2,
    flags: ["noscript", "loading", "stale"],
    isReversible: true,
    run(_client, args) {
      const bits = integerArg(optionalArg(args) ?? "256");
      if (bits <= 0 || bits > PASSWORD_BITS_MAX) {
        throw err(
          "ACL GENPASS argument must be the number of bits for the output password, " +
            `a positive number up to ${PASSWORD_BITS_MAX}`,
        );
      }
      // The host's random numbers may be seeded, and so predictable, which will not do for a password.
      return randomBytes(Math.ceil(bits / 8))
        .toString("hex")
        .slice(0, Math.ceil(bits / 4));
    },
  },
  {
    name: "acl|dryrun",
    summary: "Says whether a user may run a command, without running it.",
    syntax: "username command [arg...]",
    arity: -4,
    flags: ["admin", "noscript", "loading", "stale"],
    isReversible: true,
    run({ lane }, [username, name, ...args]) {
      const user = lane.access.find(username);
      if (user === undefined) throw err(`User '${clip(username)}' not found`);
      const command = lane.commands.find(name, args);
      if (command === undefined) throw err(`Command '${clip(name)}' not found`);
      if (!command.accepts(args)) throw wrongArity(command.name);
      const denial = user.check(command, args);
      return denial === undefined ? OK : explainDenial(user, { ...denial, object: clip(denial.object) });
    },
  },
  {
    name: "acl|log",
    summary: "Shows the latest denials and failed logins, or forgets them.",
    syntax: "[count | RESET]",
    arity: -2,
    flags: ["admin", "noscript", "loading", "stale"],
    run({ lane }, args) {
      const { entries } = lane.access.log;
      const option = optionalArg(args) ?? "10";
      if (keyword(option) === "reset") {
        entries.length = 0;
        return OK;
      }
      const latest = entries.toReversed().slice(0, Math.max(integerArg(option), 0));
      return latest.map((entry) =>
        recordReply({
          count: entry.count,
          reason: entry.reason,
          context: entry.context,
          object: entry.object,
          username: entry.username,
          "age-seconds": new Double((lane.nowMs - entry.updatedAtMs) / 1000),
          "client-info": entry.clientInfo,
          "entry-id": entry.id,
          "timestamp-created": entry.createdAtMs,
          "timestamp-last-updated": entry.updatedAtMs,
        }),
      );
    },
  },
]);
