import type { CommandLookup } from "../table/command-table.js";

/** Says what is wrong with an ACL rule, in Redis's words. The message never repeats the rule: it may be a password. */
export class InvalidRule extends Error {}

export const SYNTAX_ERROR = "Syntax error";
export const UNKNOWN_NAME = "Unknown command or category name in ACL";

const OPTIONAL_COMMANDS = [
  /^(?:failover|migrate|trimslots|latency\|(?:doctor|graph)|memory\|(?:doctor|malloc-stats))$/,
  /^(?:cluster|commandlog|hotkeys|module)(?:\|[a-z-]+)?$/,
  /^ar(?:count|del|delrange|get|getrange|grep|info|insert|lastitems|len|mget|mset|next|op|ring|scan|seek|set)$/,
  /^v(?:add|card|dim|emb|getattr|info|ismember|links|randmember|range|rem|setattr|sim)$/,
  /^(?:bf|cf|cms|ft|tdigest|topk|ts)\.\w+$/,
];

/** Whether Redis has this command though we may not. ACL rules written for Redis must still be accepted here. */
export const isOptionalCommand = (name: string) => OPTIONAL_COMMANDS.some((names) => names.test(name));

/** Whether this is the ACL category of arrays, or of a module that Redis comes with and we may lack. */
export const isOptionalCategory = (subject: string) =>
  /^@(?:array|bloom|cms|cuckoo|search|tdigest|timeseries|topk)$/.test(subject);

/** The surroundings that are needed to interpret an ACL rule. */
export interface RuleContext {
  readonly commands: CommandLookup;
  /** Whether a new selector starts with every channel. */
  readonly grantsAllChannels: boolean;
}

/** A name or pattern with a blank in it could not be written to an ACL file as one word. */
export const hasBlank = (text: string) => /[ \t-\r\0]/.test(text);

export const isValidUsername = (name: string) => name !== "" && !hasBlank(name);

/** Joins the words of each parenthesised selector into one rule. `unclosed` starts a selector that lacks its ")". */
export function joinSelectors(words: readonly string[]): { rules: string[]; unclosed?: string } {
  const rules: string[] = [];
  let open: string[] = [];
  for (const word of words) {
    if (open.length === 0 && !word.startsWith("(")) {
      rules.push(word);
      continue;
    }
    open.push(word);
    if (word.endsWith(")")) {
      rules.push(open.join(" "));
      open = [];
    }
  }
  return { rules, unclosed: open[0] };
}
