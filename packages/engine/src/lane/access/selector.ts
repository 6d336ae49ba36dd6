import { keyword } from "../../base/text/bytes.js";
import { matchesGlob } from "../../base/text/glob.js";
import { type Command, FLAG } from "../table/command.js";
import type { KeyUse } from "../table/key-specs.js";
import { CommandRules } from "./command-rules.js";
import { hasBlank, InvalidRule, type RuleContext, SYNTAX_ERROR } from "./rules.js";

const READ = 1;
const WRITE = 2;
const KEY_PREFIXES = ["", "%R~", "%W~", "~"];

/** How many of a command's first arguments are channels. Leaving a channel needs no permission. */
const CHANNEL_COUNTS = new Map(
  Object.entries({ publish: 1, spublish: 1, subscribe: Infinity, ssubscribe: Infinity, psubscribe: Infinity }),
);

export interface Denial {
  readonly reason: "command" | "key" | "channel";
  readonly object: string;
  /** The position of the denied word in the request, where the command's name is 0. */
  readonly position: number;
}

const rightsFor = (use: KeyUse) => (use.includes("access") ? READ : 0) | (/update|insert|delete/.test(use) ? WRITE : 0);

const afterWildcard = (kind: "keys" | "channels") =>
  new InvalidRule(
    `Adding a pattern after the * pattern (or the 'all${kind}' flag) is not valid and does not have any effect. ` +
      `Try 'reset${kind}' to start with an empty list of ${kind === "keys" ? "patterns" : kind}`,
  );

/** One set of permitted commands, keys and channels. A request must fit wholly within one of its user's selectors. */
export class Selector {
  private commands = new CommandRules(false);
  /** Each pattern, with its READ and WRITE bits. */
  private keys: Map<string, number> | "all" = new Map();
  private channels: Set<string> | "all";

  constructor(hasAllChannels: boolean) {
    this.channels = hasAllChannels ? "all" : new Set();
  }

  get allowsAll(): boolean {
    return this.keys === "all" && this.channels === "all" && this.commands.allowsAll;
  }

  get readsAllKeys(): boolean {
    return this.keys === "all" || ((this.keys.get("*") ?? 0) & READ) !== 0;
  }

  clone(): Selector {
    const copy = new Selector(true);
    copy.commands = this.commands.clone();
    copy.keys = this.keys === "all" ? "all" : new Map(this.keys);
    copy.channels = this.channels === "all" ? "all" : new Set(this.channels);
    return copy;
  }

  /** Throws InvalidRule. */
  apply(rule: string, context: RuleContext): void {
    const word = keyword(rule);
    if (word === "allkeys" || word === "~*") this.keys = "all";
    else if (word === "resetkeys") this.keys = new Map();
    else if (word === "allchannels" || word === "&*") this.channels = "all";
    else if (word === "resetchannels") this.channels = new Set();
    else if (word === "allcommands" || word === "+@all") this.commands = new CommandRules(true);
    else if (word === "nocommands" || word === "-@all") this.commands = new CommandRules(false);
    else if (/^[~%]/.test(rule)) this.addKeyPattern(rule);
    else if (/^[+-]/.test(rule)) this.commands.add(rule, context.commands);
    else if (rule[0] === "&") this.addChannelPattern(rule.slice(1));
    // Valkey writes `alldbs` for a user who may use every database. Here all users may, so the rule is ignored.
    else if (word !== "alldbs") throw new InvalidRule(SYNTAX_ERROR);
  }

  check(command: Command, args: readonly string[]): Denial | undefined {
    if (!command.has(FLAG.no_auth) && !this.commands.allows(command, args)) {
      return { reason: "command", object: command.name, position: 0 };
    }
    return this.checkKeys(command, args) ?? this.checkChannels(command, args);
  }

  allowsReading(key: string): boolean {
    return this.keys === "all" || allowsKey(this.keys, key, rightsFor("RO access"));
  }

  /** Whether it allows reading every key that starts with a prefix. */
  allowsReadingUnder(prefix: string): boolean {
    if (this.keys === "all") return true;
    // Only a pattern that ends in a true star matches every ending once it matches the empty one.
    const open = new Map(
      [...this.keys].filter(([pattern]) => /(?<!\\)\*$/.test(pattern) && !/\[[^\]]*$/.test(pattern)),
    );
    return allowsKey(open, prefix, rightsFor("RO access"));
  }

  allowsDeleting(key: string): boolean {
    return this.keys === "all" || allowsKey(this.keys, key, rightsFor("RM delete"));
  }

  /** A client may subscribe to a pattern only if the rules list exactly that pattern. */
  allowsChannel(name: string, isPattern: boolean): boolean {
    if (this.channels === "all") return true;
    if (isPattern) return this.channels.has(name);
    for (const pattern of this.channels) if (matchesGlob(pattern, name)) return true;
    return false;
  }

  /** The parts as ACL GETUSER shows them. */
  describeParts(): { commands: string; keys: string; channels: string } {
    const { keys, channels } = this;
    return {
      commands: this.commands.describe(),
      keys: keys === "all" ? "~*" : [...keys].map(([pattern, rights]) => KEY_PREFIXES[rights] + pattern).join(" "),
      channels: channels === "all" ? "&*" : [...channels].map((pattern) => `&${pattern}`).join(" "),
    };
  }

  /** Returns the rules that would build this selector again. */
  describe(): string {
    const { commands, keys, channels } = this.describeParts();
    const reset = this.channels === "all" ? "" : "resetchannels";
    return [keys, reset, channels, commands].filter((part) => part !== "").join(" ");
  }

  private checkKeys(command: Command, args: readonly string[]): Denial | undefined {
    if (this.keys === "all") return undefined;
    for (const { position, use } of command.findKeys(args)) {
      const key = args[position - 1];
      if (!allowsKey(this.keys, key, rightsFor(use))) return { reason: "key", object: key, position };
    }
    return undefined;
  }

  private checkChannels({ name }: Command, args: readonly string[]): Denial | undefined {
    if (this.channels === "all") return undefined;
    const count = Math.min(CHANNEL_COUNTS.get(name) ?? 0, args.length);
    for (let i = 0; i < count; i++) {
      if (!this.allowsChannel(args[i], name === "psubscribe"))
        return { reason: "channel", object: args[i], position: i + 1 };
    }
    return undefined;
  }

  private addKeyPattern(rule: string): void {
    if (this.keys === "all") throw afterWildcard("keys");
    const [prefix, letters = "rw"] = /^(?:~|%(rw?|wr?)(?:~|$))/i.exec(rule) ?? [];
    if (prefix === undefined || hasBlank(rule)) throw new InvalidRule(SYNTAX_ERROR);
    const pattern = rule.slice(prefix.length);
    const rights = (/r/i.test(letters) ? READ : 0) | (/w/i.test(letters) ? WRITE : 0);
    this.keys.set(pattern, (this.keys.get(pattern) ?? 0) | rights);
  }

  private addChannelPattern(pattern: string): void {
    if (this.channels === "all") throw afterWildcard("channels");
    if (hasBlank(pattern)) throw new InvalidRule(SYNTAX_ERROR);
    this.channels.add(pattern);
  }
}

function allowsKey(patterns: ReadonlyMap<string, number>, key: string, needed: number): boolean {
  for (const [pattern, rights] of patterns) if ((rights & needed) === needed && matchesGlob(pattern, key)) return true;
  return false;
}
