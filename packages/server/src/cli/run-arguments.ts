// Where the server's arguments end in `onelane run`, and the command begins.
// PowerShell takes the first `--` for its own when it calls a script, which npm's and pnpm's shims are. So that divider
// may be missing, and any `--` that is there may be the command's, as in `onelane run npm test -- --watch`.

import { statSync } from "node:fs";
import { SETTING_TABLE } from "@onelane/engine/border";

export const REST_FLAG = "--rest";
const DIVIDER = "--";

const isFlag = (word: string | undefined) => word?.startsWith("--") ?? false;

/** A file of any other name counts only where a divider may follow, since it could be the program to run. */
function startsWithFile([first = "", ...rest]: readonly string[]): boolean {
  if (first === "-" || (first.endsWith(".conf") && !isFlag(first))) return true;
  if (isFlag(first) || !isFlag(rest[0]) || !rest.includes(DIVIDER)) return false;
  return statSync(first, { throwIfNoEntry: false })?.isDirectory() === false;
}

/** Whether the flag's value may go on after this word, as in `--save 60 1`. A value that is one quoted list is whole. */
function mayGoOn(flag: string, firstWord: string): boolean {
  const name = SETTING_TABLE.find(flag.slice(2));
  if (name === undefined) return true;
  const takesSeveral = SETTING_TABLE.describe(name).kind.hint.includes(" ");
  return takesSeveral && /^\S+$/.test(firstWord);
}

/** Where the flag at this place ends, with its value. */
function endOfFlag(argv: readonly string[], at: number): number {
  const [flag, value] = [argv[at], argv[at + 1]];
  // A name and its value may come as one argument, and `--save` needs none.
  if (flag === REST_FLAG || /\s/.test(flag) || value === undefined || value === DIVIDER) return at + 1;
  if (flag.toLowerCase() === "--save" && isFlag(value)) return at + 1;
  const isOpen = argv.includes(DIVIDER, at) && mayGoOn(flag, value);
  return isOpen ? argv.findIndex((word, index) => index > at + 1 && isFlag(word)) : at + 2;
}

/** Takes the arguments after `run`. */
export function divideArguments(argv: readonly string[]): { flags: string[]; command: string[] } {
  let end = Number(startsWithFile(argv));
  while (isFlag(argv[end]) && argv[end] !== DIVIDER) end = endOfFlag(argv, end);
  return { flags: argv.slice(0, end), command: argv.slice(argv[end] === DIVIDER ? end + 1 : end) };
}
