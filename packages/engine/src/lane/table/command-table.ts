import { wrongArity } from "../../base/protocol/errors.js";
import { Status } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import { CATEGORIES, Command, type GroupedSpec } from "./command.js";

const RECENT_SLOTS = 256;

type Usage = Pick<GroupedSpec<never>, "syntax" | "summary">;

/** The reply of a HELP subcommand, in Redis's layout. */
export function helpReply(containerName: string, subcommands: Iterable<[string, Usage]>): Status[] {
  const lines = [`${containerName} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`];
  for (const [name, { syntax = "", summary }] of subcommands) {
    lines.push(`${name.toUpperCase()} ${syntax}`.trimEnd(), `    ${summary}`);
  }
  return lines.map((line) => new Status(line));
}

/** For code that only asks about commands, and neither adds nor runs any. */
export type CommandLookup = Pick<CommandTable<never>, "named" | "categories">;

/** The commands that one lane knows. Adding a subcommand also adds its container, such as CONFIG, and a HELP. */
export class CommandTable<Caller> {
  /** The ACL categories, those of modules included. */
  readonly categories = new Set<string>(CATEGORIES);
  /** The top-level commands, without their subcommands. Only `add` changes this list. */
  readonly commands: Command<Caller>[] = [];
  /** Holds each name in lower and in upper case, so that the usual spellings need no conversion. */
  private readonly spellings = new Map<string, Command<Caller>>();
  /** Holds each command under its declared name, even if `rename` has changed the name that clients use. */
  private readonly declared = new Map<string, Command<Caller>>();
  /** A longer word can name no command, so it is turned down without the cost of lower-casing it. */
  private nameLengthMax = 0;
  /** Recent look-ups. A name usually comes as the very same string again, which is quicker to compare than to hash. */
  private readonly recentNames = new Array<string>(RECENT_SLOTS).fill("");
  private readonly recentlyFound = new Array<Command<Caller> | undefined>(RECENT_SLOTS).fill(undefined);

  /** Every command and subcommand. */
  all(): Command<Caller>[] {
    return this.commands.flatMap((command) => [command, ...(command.subcommands?.values() ?? [])]);
  }

  /** A module's commands may come with an ACL category of their own. */
  add(specs: readonly GroupedSpec<Caller>[], category?: string): void {
    if (category !== undefined) this.categories.add(category);
    for (const spec of specs) {
      if (this.named(spec.name) !== undefined) throw new Error(`The command '${spec.name}' is already defined`);
      const [name, subcommand] = spec.name.split("|");
      if (subcommand === undefined) this.addTopLevel(spec, category);
      else this.subcommandsOf(name, spec, category).set(subcommand, new Command(spec, category));
    }
  }

  /** Finds a command by its declared name, as in "config|get". */
  named(fullName: string): Command<Caller> | undefined {
    const [name, subcommand, extra] = keyword(fullName).split("|", 3);
    if (extra !== undefined) return undefined;
    return subcommand === undefined ? this.declared.get(name) : this.declared.get(name)?.subcommands?.get(subcommand);
  }

  /** Finds the command or subcommand that a request names. Stored commands ignore renaming. */
  find(name: string, args: readonly string[], isStored = false): Command<Caller> | undefined {
    let command = isStored ? this.lookUp(this.declared, name) : this.spelt(name);
    if (command?.subcommands !== undefined && args.length > 0) command = command.subcommands.get(keyword(args[0]));
    if (command !== undefined) command.spelling = name;
    return command;
  }

  /** Renames a command for clients and scripts, or hides it if `newName` is empty. Returns false if it is unknown. */
  rename(name: string, newName: string): boolean {
    const command = this.find(name, []);
    if (command === undefined) return false;
    this.recentNames.fill("");
    for (const [spelling, spelt] of this.spellings) if (spelt === command) this.spellings.delete(spelling);
    if (newName !== "") this.spellings.set(keyword(newName), command);
    this.nameLengthMax = Math.max(this.nameLengthMax, newName.length);
    return true;
  }

  private spelt(name: string): Command<Caller> | undefined {
    if (name === "") return undefined;
    const slot =
      (7 * name.charCodeAt(0) +
        29 * name.charCodeAt(name.length >> 1) +
        name.charCodeAt(name.length - 1) +
        name.length) &
      (RECENT_SLOTS - 1);
    if (name === this.recentNames[slot]) return this.recentlyFound[slot];
    const command = this.lookUp(this.spellings, name);
    if (command !== undefined) {
      this.recentNames[slot] = name;
      this.recentlyFound[slot] = command;
    }
    return command;
  }

  private lookUp(names: Map<string, Command<Caller>>, name: string): Command<Caller> | undefined {
    return name.length > this.nameLengthMax ? undefined : (names.get(name) ?? names.get(keyword(name)));
  }

  private addTopLevel(spec: GroupedSpec<Caller>, category?: string): Command<Caller> {
    const command = new Command(spec, category);
    this.commands.push(command);
    for (const names of [this.spellings, this.declared]) names.set(spec.name, command).set(command.wireName, command);
    this.nameLengthMax = Math.max(this.nameLengthMax, spec.name.length);
    return command;
  }

  private subcommandsOf(name: string, { group }: GroupedSpec<Caller>, category?: string) {
    const container =
      this.declared.get(name) ??
      this.addTopLevel({
        name,
        group,
        summary: `Groups the ${name.toUpperCase()} subcommands.`,
        arity: -2,
        flags: [],
        categories: [],
        run: () => wrongArity(name),
      });
    if (container.subcommands !== undefined) return container.subcommands;
    const specs = () => new Map(Array.from(container.subcommands ?? [], ([word, { spec }]) => [word, spec]));
    const help: GroupedSpec<Caller> = {
      name: `${name}|help`,
      group,
      summary: "Lists the subcommands.",
      arity: 2,
      flags: ["loading", "stale"],
      categories: container.spec.categories?.length ? container.spec.categories : undefined,
      isReversible: true,
      run: () => helpReply(container.wireName, specs()),
    };
    container.subcommands = new Map([["help", new Command(help, category)]]);
    return container.subcommands;
  }
}
