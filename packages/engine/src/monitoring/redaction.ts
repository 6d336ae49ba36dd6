import { describeSetting, findSetting } from "../settings/settings.js";
import type { Command } from "../table/command.js";
import { keyword } from "../text/bytes.js";

type SecretTest = (args: readonly string[], index: number) => boolean;

/** The `count` arguments after `word`. */
const following =
  (word: string, count: number): SecretTest =>
  (args, index) =>
    args.slice(Math.max(0, index - count), index).some((arg) => keyword(arg) === word);

/** An unknown name may be a misspelling of a secret setting. */
function isSecretSetting(spelling: string): boolean {
  const name = findSetting(spelling);
  return name === undefined || describeSetting(name).isSecret === true;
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
  const isSecret = SECRET_TESTS.get(command.name);
  const count = args.length < limits.wordsMax ? args.length : limits.wordsMax - 2;
  const words = [command.spelling];
  let bytesLeft = limits.totalBytesMax;
  for (let index = 0; index < count && bytesLeft > 0; index++) {
    const word = isSecret?.(args, index) ? "(redacted)" : args[index];
    const kept = Math.min(word.length, limits.wordBytesMax, bytesLeft);
    words.push(kept === word.length ? word : `${word.slice(0, kept)}... (${word.length - kept} more bytes)`);
    bytesLeft -= kept;
  }
  const omitted = args.length + 1 - words.length;
  if (omitted > 0) words.push(`... (${omitted} more arguments)`);
  return words;
}
