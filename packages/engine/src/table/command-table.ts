import { wrongArity } from "../protocol/errors.js";
import { Status } from "../protocol/reply.js";
import { keyword } from "../text/bytes.js";
import { Command, type GroupedSpec } from "./command.js";

/** No command has a longer name, so a longer word is not worth lower-casing. */
const NAME_LENGTH_MAX = 64;

function helpLines(container: Command): string[] {
  const subcommands = [...(container.subcommands?.values() ?? [])];
  return [
    `${container.wireName} <subcommand> [<arg> [value] [opt] ...]. Subcommands are:`,
    ...subcommands.flatMap(({ name, spec }) => [
      `${name.split("|")[1].toUpperCase()} ${spec.syntax}`.trimEnd(),
      `    ${spec.summary}`,
    ]),
  ];
}

/** The commands that one lane knows. Declaring a subcommand brings its container and that container's HELP. */
export class CommandTable {
  /** Holds each name in lower and in upper case, so that the usual spellings need no conversion. */
  private readonly spellings = new Map<string, Command>();
  private readonly topLevel: Command[] = [];

  /** Without subcommands. */
  get commands(): readonly Command[] {
    return this.topLevel;
  }

  /** Every command and subcommand. */
  all(): Command[] {
    return this.topLevel.flatMap((command) => [command, ...(command.subcommands?.values() ?? [])]);
  }

  add(specs: readonly GroupedSpec[]): void {
    for (const spec of specs) {
      if (this.named(spec.name) !== undefined) throw new Error(`The command '${spec.name}' is already defined`);
      const [name, subcommand] = spec.name.split("|");
      if (subcommand === undefined) this.addTopLevel(spec);
      else this.subcommandsOf(name, spec).set(subcommand, new Command(spec));
    }
  }

  /** By full name, as in "config|get". */
  named(fullName: string): Command | undefined {
    const [name, subcommand, extra] = keyword(fullName).split("|", 3);
    if (extra !== undefined) return undefined;
    return subcommand === undefined ? this.spellings.get(name) : this.spellings.get(name)?.subcommands?.get(subcommand);
  }

  /** The command or subcommand that a request names. */
  find(name: string, args: readonly string[]): Command | undefined {
    if (name.length > NAME_LENGTH_MAX) return undefined;
    let command = this.spellings.get(name) ?? this.spellings.get(keyword(name));
    if (command?.subcommands !== undefined && args.length > 0) command = command.subcommands.get(keyword(args[0]));
    if (command !== undefined) command.spelling = name;
    return command;
  }

  private addTopLevel(spec: GroupedSpec): Command {
    const command = new Command(spec);
    this.topLevel.push(command);
    this.spellings.set(spec.name, command).set(command.wireName, command);
    return command;
  }

  private subcommandsOf(name: string, { group }: GroupedSpec): Map<string, Command> {
    const container =
      this.spellings.get(name) ??
      this.addTopLevel({
        name,
        group,
        summary: `Groups the ${name.toUpperCase()} subcommands.`,
        syntax: "",
        arity: -2,
        flags: [],
        categories: [],
        run: () => wrongArity(name),
      });
    if (container.subcommands !== undefined) return container.subcommands;
    const help = new Command({
      name: `${name}|help`,
      group,
      summary: "Lists the subcommands.",
      syntax: "",
      arity: 2,
      flags: ["loading", "stale"],
      categories: container.spec.categories?.length ? container.spec.categories : undefined,
      isReversible: true,
      run: () => helpLines(container).map((line) => new Status(line)),
    });
    container.subcommands = new Map([["help", help]]);
    return container.subcommands;
  }
}
