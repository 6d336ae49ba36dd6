import { SettingTable } from "../../base/settings/settings.js";
import { keyword } from "../../base/text/bytes.js";
import type { Command } from "../table/command.js";

type SecretTest = (args: readonly string[], index: number) => boolean;

/** The `count` arguments after `word`. */
const following =
  (word: string, count: number): SecretTest =>
  (args, index) =>
    args.slice(Math.max(0, index - count), index).some((arg) => keyword(arg) === word);

const { find, describe } = new SettingTable();

/** An unknown name may be a misspelling of a secret setting. */
function isSecretSetting(spelling: string): boolean {
  const name = find(spelling);
  return name === undefined || describe(name).isSecret === true;
}

const SECRET_TESTS = new Map<string, SecretTest>([
  ["auth", () => true],
  ["hello", following("auth", 2)],
  ["acl|setuser", (_args, index) => index > 0],
  ["acl|getuser", (_args, index) => index > 0],
  ["acl|deluser", (_args, index) => index > 0],
  ["config|set", (args, index) => index > 0 && index % 2 === 0 && isSecretSetting(args[index - 1])],
  ["migrate", (args, index) => following("auth", 1)(args, index) || following("auth2", 2)(args, index)],
]);

export const REDACTED = "(redacted)";

const SECRET_COMMANDS = new Set(Array.from(SECRET_TESTS.keys(), (name) => name.split("|")[0]));
/** Lua up to the arguments of such a command, as in `redis.call("AUTH",`. */
const SECRET_CALL = new RegExp(`call\\s*[(,]\\s*["'](?:${[...SECRET_COMMANDS].join("|")})["']\\s*,`, "i");

/** How much of a request is shown. `wordsMax` counts the name, and the note that stands for the rest. */
interface Abridgement {
  readonly wordsMax: number;
  readonly wordBytesMax: number;
  readonly totalBytesMax: number;
}

/** The most that any log shows of one request. */
export const LOGGED_MAX: Abridgement = { wordsMax: 100_000, wordBytesMax: Infinity, totalBytesMax: 2 ** 20 };

/** A request's words as a log may show them: without passwords, and cut to a bounded size. */
export function loggedWords(command: Command, args: readonly string[], limits: Abridgement): string[] {
  return abridge(command.spelling, args, SECRET_TESTS.get(command.name), limits);
}

/** The same for words that may name no command. A misspelt subcommand, or a removed command, may still have a password. */
export function loggedCall(
  command: Command | undefined,
  name: string,
  args: readonly string[],
  limits: Abridgement,
): string[] {
  const shownName = name.slice(0, limits.wordBytesMax);
  if (command !== undefined) return abridge(shownName, args, SECRET_TESTS.get(command.name), limits);
  return abridge(shownName, args, () => SECRET_COMMANDS.has(keyword(shownName)), limits);
}

/** A line of Lua, cut where it gives arguments to a command that may take a password. */
export function withoutSecretCall(line: string): string {
  const call = SECRET_CALL.exec(line);
  return call === null ? line : `${line.slice(0, call.index)}${call[0]} ${REDACTED}`;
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
    words.push(kept === word.length ? word : `${word.slice(0, kept)}... (${word.length - kept} more bytes)`);
    bytesLeft -= kept;
  }
  const omitted = args.length + 1 - words.length;
  if (omitted > 0) words.push(`... (${omitted} more arguments)`);
  return words;
}
