import type { Settings } from "../../base/settings/settings.js";
import { keyword } from "../../base/text/bytes.js";
import type { Command } from "../table/command.js";
import type { CommandTable } from "../table/command-table.js";

type SecretTest = (args: readonly string[], index: number) => boolean;
/** The commands that a script could have named. */
export type KnownCommands = Pick<CommandTable<never>, "find" | "named">;

export const REDACTED = "(redacted)";
const NAME_BYTES_MAX = 128;

/** Hides the `count` arguments after `word`. */
export const followingWord =
  (word: string, count: number): SecretTest =>
  (args, index) =>
    args.slice(Math.max(0, index - count), index).some((arg) => keyword(arg) === word);

const takesSecrets = ({ spec, subcommands }: Command): boolean =>
  spec.isSecret !== undefined || [...(subcommands?.values() ?? [])].some(takesSecrets);

/** Limits on how much of a request is shown. `wordsMax` includes the name and the "more arguments" note. */
interface Abridgement {
  readonly wordsMax: number;
  readonly wordBytesMax: number;
  readonly totalBytesMax: number;
}

/** The most that any log shows of one request. */
export const LOGGED_MAX: Abridgement = { wordsMax: 100_000, wordBytesMax: Infinity, totalBytesMax: 2 ** 20 };

/** The limits that the slow log's settings give, within a log's own. */
export function slowLogLimits({ values }: Settings, most: Omit<Abridgement, "wordBytesMax">): Abridgement {
  return {
    wordsMax: Math.min(values["slowlog-entry-max-argc"], most.wordsMax),
    wordBytesMax: values["slowlog-entry-max-string-len"],
    totalBytesMax: most.totalBytesMax,
  };
}

export const cutWord = (word: string, bytesMax: number) =>
  word.length <= bytesMax ? word : `${word.slice(0, bytesMax)}... (${word.length - bytesMax} more bytes)`;

/** A request's words as a log may show them: without passwords, and cut to a bounded size. */
export function loggedWords(command: Command, args: readonly string[], limits: Abridgement): string[] {
  return abridge(command.spelling, args, command.spec.isSecret, limits);
}

/**
 * A call that names no known command can still hold a password: after a misspelt subcommand, the old name of a renamed
 * command, or the AUTH option of a command that only a server has.
 */
function secretTestFor(commands: KnownCommands, name: string, args: readonly string[]): SecretTest | undefined {
  const command = commands.find(name, args);
  if (command !== undefined) return command.spec.isSecret;
  const declared = commands.named(name.slice(0, NAME_BYTES_MAX));
  const isAllSecret = declared === undefined ? args.some((arg) => /^auth2?$/i.test(arg)) : takesSecrets(declared);
  return isAllSecret ? () => true : undefined;
}

/** Like `loggedWords`, for a call that may name no known command. */
export function loggedCall(
  commands: KnownCommands,
  name: string,
  args: readonly string[],
  limits: Abridgement,
): string[] {
  return abridge(name.slice(0, NAME_BYTES_MAX), args, secretTestFor(commands, name, args), limits);
}

export function holdsSecret(commands: KnownCommands, name: string, args: readonly string[]): boolean {
  const isSecret = secretTestFor(commands, name, args);
  return isSecret !== undefined && args.some((_, index) => isSecret(args, index));
}

/** For the error of a command that holds a password. Errors put the arguments that they repeat in quotes. */
export const withoutQuotation = (message: string) => message.replace(/['"].*/s, REDACTED);

/** For the error of a script that has handled a password, and may have put it anywhere in the text. */
export const onlyErrorCode = (message: string) => `${/^[A-Z]+(?= )/.exec(message)?.[0] ?? "ERR"} ${REDACTED}`;

/** Cuts a line of Lua before the arguments of a command that may take a password, as in `redis.call("AUTH",`. */
export function withoutSecretCall(commands: KnownCommands, line: string): string {
  const mentionsAuth = /["']auth2?["']/i.test(line);
  for (const call of line.matchAll(/call\s*[(,]\s*["']([\w.-]+)["']\s*,/gi)) {
    const command = commands.named(call[1]);
    const isSecret = command === undefined ? mentionsAuth : takesSecrets(command);
    if (isSecret) return `${line.slice(0, call.index)}${call[0]} ${REDACTED}`;
  }
  return line;
}

function abridge(
  name: string,
  args: readonly string[],
  isSecret: SecretTest | undefined,
  limits: Abridgement,
): string[] {
  const count = args.length < limits.wordsMax ? args.length : limits.wordsMax - 2;
  const words = [name];
  let bytesLeft = limits.totalBytesMax;
  for (let index = 0; index < count && bytesLeft > 0; index++) {
    const word = isSecret?.(args, index) ? REDACTED : args[index];
    const kept = Math.min(word.length, limits.wordBytesMax, bytesLeft);
    words.push(cutWord(word, kept));
    bytesLeft -= kept;
  }
  const omitted = args.length + 1 - words.length;
  if (omitted > 0) words.push(`... (${omitted} more arguments)`);
  return words;
}
