// Commands and errors as the failure log shows them: cut, without passwords, and keeping no larger string alive.

import type { Settings } from "../../base/settings/settings.js";
import { detach } from "../../base/text/bytes.js";
import type { Command } from "../table/command.js";
import type { ListedCommand } from "./fail-entry.js";
import {
  cutWord,
  holdsSecret,
  type KnownCommands,
  loggedCall,
  REDACTED,
  slowLogLimits,
  withoutQuotation,
  withoutSecretCall,
} from "./redaction.js";

/** An entry lists the first commands of a transaction, or the last calls of a script. */
export const LISTED_MAX = 32;
/** After the first commands, only those that failed are listed. */
export const LATER_FAILURES_MAX = 8;
/** These hold however high the slow log's settings are, since one entry has many commands. */
const COMMAND_MAX = { wordsMax: 128, totalBytesMax: 4096 };
const TEXT_BYTES_MAX = 512;

export interface ListingRules {
  readonly settings: Settings;
  readonly commands: KnownCommands;
}

/** `name` may be that of no known command. */
export interface Words {
  readonly name: string;
  readonly args: readonly string[];
}

export const listedText = (text: string) => detach(cutWord(text, TEXT_BYTES_MAX));

export function listCommand(
  { settings, commands }: ListingRules,
  position: number,
  { name, args }: Words,
  error: string | undefined,
): ListedCommand {
  const limits = slowLogLimits(settings, COMMAND_MAX);
  const command = commands.find(name, args);
  // A misspelt AUTH still has its password, even in the same word, so only the start of an unknown name is shown.
  const isUnknown = command === undefined && commands.named(name.slice(0, TEXT_BYTES_MAX)) === undefined;
  const words = isUnknown
    ? loggedCall(commands, name.split(/\s/, 1)[0], args.length > 0 ? [REDACTED] : [], limits)
    : loggedCall(commands, name, args, limits);
  // EVAL, SCRIPT LOAD and FUNCTION LOAD take Lua, in which a password may be written out.
  const takesLua = command?.spec.group === "scripting";
  const shown = takesLua ? words.map((word) => withoutSecretCall(commands, word)) : words;
  const isSecret = isUnknown || holdsSecret(commands, name, args) || shown.some((word, at) => word !== words[at]);
  const message = error !== undefined && isSecret ? withoutQuotation(error) : error;
  return [position, shown.map(detach), message === undefined ? null : listedText(message)];
}

/** The commands of a transaction that has failed. It stays small however many are added. */
export class TransactionListing {
  readonly commands: ListedCommand[] = [];
  count = 0;
  errorCount = 0;

  constructor(private readonly rules: ListingRules) {}

  /** Counts the command, and lists it if there is still room. */
  add(words: Words, error?: string): void {
    this.count++;
    if (error !== undefined) this.errorCount++;
    if (this.commands.length >= LISTED_MAX + (error === undefined ? 0 : LATER_FAILURES_MAX)) return;
    this.commands.push(listCommand(this.rules, this.count, words, error));
  }
}

export const wordsOf = (command: Command, args: readonly string[]): Words => ({ name: command.spelling, args });
