import { err, SYNTAX } from "../../base/protocol/errors.js";
import type { Reply } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { matchesGlob } from "../../base/text/glob.js";
import type { Lane } from "../../lane/dispatch/lane.js";
import { type Command, FLAG } from "../../lane/table/command.js";
import { type KeyUse, locateKeys } from "../../lane/table/key-specs.js";
import { type CommandSpec, defineCommands } from "../define.js";
import { commandDocs } from "./command-docs.js";
import { commandInfo, flagSet } from "./command-info.js";

/** The names are limited because each short name asks for a reply thousands of times its size. */
const NAMES_MAX = 1000;

const COMMON = { flags: ["loading", "stale"], categories: ["connection"], isReversible: true } as const;

function commandsNamed({ commands }: Lane, names: readonly string[]): readonly (Command | undefined)[] {
  if (names.length > NAMES_MAX) throw err(`At most ${NAMES_MAX} commands may be named at once`);
  return names.length === 0 ? commands.commands : names.map((name) => commands.named(name));
}

function listFilter({ modules }: Lane, args: readonly string[]): (command: Command) => boolean {
  if (args.length === 0) return () => true;
  if (args.length !== 3 || keyword(args[0]) !== "filterby") throw SYNTAX;
  const value = keyword(args[2]);
  switch (keyword(args[1])) {
    case "module":
      return ({ spec }) =>
        modules.all.some(({ listing, commands }) => listing?.name === args[2] && commands.some((own) => own === spec));
    case "aclcat":
      return ({ categories }) => categories.has(value);
    case "pattern":
      return ({ name }) => matchesGlob(value, name);
    default:
      throw SYNTAX;
  }
}

const keyFinder = (name: string, summary: string, show: (key: string, use: KeyUse) => Reply): CommandSpec => ({
  ...COMMON,
  name: `command|${name}`,
  summary,
  syntax: "command [arg...]",
  arity: -3,
  run({ lane }, [commandName, ...args]) {
    const command = lane.commands.find(commandName, args);
    if (command === undefined) throw err("Invalid command specified");
    if (command.spec.keys === undefined) throw err("The command has no key arguments");
    if (!command.accepts(args)) throw err("Invalid number of arguments specified for command");
    const keys = command.findKeys(args);
    const isMiscounted = command.spec.keys.some(
      (spec) => spec.kind === "counted" && locateKeys(spec, args).length === 0,
    );
    if ((keys.length === 0 || isMiscounted) && !command.has(FLAG.no_mandatory_keys))
      throw err("Invalid arguments specified for command");
    return keys.map(({ position, use }) => show(args[position - 1], use));
  },
});

export const introspectionCommands = defineCommands("server", [
  {
    ...COMMON,
    name: "command",
    summary: "Describes every command: its arity, flags and keys.",
    arity: -1,
    run: ({ lane }) => lane.commands.commands.map(commandInfo),
  },
  {
    ...COMMON,
    name: "command|count",
    summary: "Counts the commands.",
    arity: 2,
    run: ({ lane }) => lane.commands.commands.length,
  },
  {
    ...COMMON,
    name: "command|info",
    summary: "Describes the arity, flags and keys of some commands, or of all.",
    syntax: "[command...]",
    arity: -2,
    run: ({ lane }, names) => commandsNamed(lane, names).map((command) => (command ? commandInfo(command) : null)),
  },
  {
    ...COMMON,
    name: "command|docs",
    summary: "Gives the summary and arguments of some commands, or of all.",
    syntax: "[command...]",
    arity: -2,
    run: ({ lane }, names) => commandDocs(commandsNamed(lane, names).filter((command) => command !== undefined)),
  },
  {
    ...COMMON,
    name: "command|list",
    summary: "Lists the names of commands and subcommands.",
    syntax: "[FILTERBY <MODULE module | ACLCAT category | PATTERN pattern>]",
    arity: -2,
    run: ({ lane }, args) =>
      lane.commands
        .all()
        .filter(listFilter(lane, args))
        .map(({ name }) => name),
  },
  keyFinder("getkeys", "Picks the keys out of a whole command.", (key) => key),
  keyFinder("getkeysandflags", "Picks the keys out of a whole command, and says how it uses each.", (key, use) => [
    key,
    flagSet(use.split(" ")),
  ]),
]);
