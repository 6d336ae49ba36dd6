import { keyword } from "../../base/text/bytes.js";
import type { Command } from "../table/command.js";
import type { CommandLookup } from "../table/command-table.js";
import { InvalidRule, isOptionalCategory, isOptionalCommand, SYNTAX_ERROR, UNKNOWN_NAME } from "./rules.js";

/** `true` allows a command outright. A set allows it only with one of these first arguments. */
type Verdict = true | ReadonlySet<string>;

/** Checks what follows a rule's sign: "@category", "command", "container|subcommand" or "command|first-argument". */
function checkSubject(subject: string, isAllowed: boolean, commands: CommandLookup): void {
  if (commands.named(subject) !== undefined || (subject[0] === "@" && commands.categories.has(subject.slice(1))))
    return;
  if (isOptionalCommand(subject) || isOptionalCategory(subject)) return;
  const bar = subject.lastIndexOf("|");
  const command = isAllowed && bar >= 0 ? commands.named(subject.slice(0, bar)) : undefined;
  if (command === undefined) throw new InvalidRule(UNKNOWN_NAME);
  if (command.isSubcommand) throw new InvalidRule("Allowing first-arg of a subcommand is not supported");
  if (!/^[^\s\0"'()]+$/.test(subject.slice(bar + 1))) throw new InvalidRule(SYNTAX_ERROR);
  if (command.subcommands !== undefined) throw new InvalidRule(UNKNOWN_NAME);
}

/** The `+` and `-` rules of one selector. The last rule that matches a command decides whether it is allowed. */
export class CommandRules {
  private readonly verdicts = new Map<Command, Verdict>();

  constructor(
    private readonly startsWithAll: boolean,
    private readonly rules = new Map<string, boolean>(),
  ) {}

  get allowsAll(): boolean {
    return this.startsWithAll && ![...this.rules.values()].includes(false);
  }

  clone(): CommandRules {
    return new CommandRules(this.startsWithAll, new Map(this.rules));
  }

  add(rule: string, commands: CommandLookup): void {
    const subject = keyword(rule.slice(1));
    const isAllowed = rule[0] === "+";
    checkSubject(subject, isAllowed, commands);
    for (const earlier of this.rules.keys()) {
      if (earlier === subject || earlier.startsWith(`${subject}|`)) this.rules.delete(earlier);
    }
    this.rules.set(subject, isAllowed);
    this.verdicts.clear();
  }

  allows(command: Command, args: readonly string[]): boolean {
    const verdict = this.verdicts.get(command) ?? this.judge(command);
    return verdict === true || (verdict.size > 0 && args.length > 0 && verdict.has(keyword(args[0])));
  }

  describe(): string {
    const rules = [...this.rules].map(([subject, isAllowed]) => (isAllowed ? "+" : "-") + subject);
    return [this.startsWithAll ? "+@all" : "-@all", ...rules].join(" ");
  }

  private judge(command: Command): Verdict {
    const { name } = command;
    const subjects = [name, name.split("|")[0], ...[...command.categories].map((category) => `@${category}`)];
    const firstArguments = new Set<string>();
    let isAllowed = this.startsWithAll;
    for (const [subject, allows] of this.rules) {
      if (subjects.includes(subject)) {
        isAllowed = allows;
        firstArguments.clear();
      } else if (subject.startsWith(`${name}|`)) {
        firstArguments.add(subject.slice(name.length + 1));
      }
    }
    const verdict = isAllowed || firstArguments;
    this.verdicts.set(command, verdict);
    return verdict;
  }
}
