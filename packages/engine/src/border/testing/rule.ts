// A rule says which commands a fault or recording applies to. It is plain data, since a server makes it on one thread
// and uses it on another. Its counters are shared memory, so a test can read and end it without a message.

import { invalidOption } from "../../base/coded-error.js";
import { keyword, toByteString } from "../../base/text/bytes.js";
import { matchesGlob } from "../../base/text/glob.js";
import type { Command } from "../../lane/table/command.js";
import type { CommandFilter } from "./types.js";

export interface Rule {
  /** The names as in the command table, such as "config" or "config|set". */
  readonly commands: readonly string[] | undefined;
  readonly keyGlob: string | undefined;
  readonly counters: Int32Array;
}

const HITS = 0;
const HAS_ENDED = 1;
const SKIPS = 2;

/** Client libraries send these by themselves, so a rule that names no command leaves them out. */
const SET_UP_COMMANDS = new Set([
  "AUTH",
  "CLIENT",
  "CLUSTER",
  "COMMAND",
  "HELLO",
  "INFO",
  "QUIT",
  "READONLY",
  "SELECT",
  "SENTINEL",
]);

export const filterTypesFor = (filter: CommandFilter) => ({
  command: Array.isArray(filter?.command) ? "array" : "string",
  key: "string",
});

export function newRule({ command, key }: CommandFilter, isCommand: (name: string) => boolean): Rule {
  const given = command === undefined ? undefined : [command].flat();
  if (given?.length === 0) throw invalidOption("The option 'command' must name a command. Leave it out to match all");
  const commands = given?.map((spelling) => {
    const name = keyword(String(spelling)).trim().replace(/ +/, "|");
    if (!isCommand(name)) throw invalidOption(`There is no command '${spelling}'`);
    return name;
  });
  const counters = new Int32Array(new SharedArrayBuffer(3 * Int32Array.BYTES_PER_ELEMENT));
  return { commands, keyGlob: key === undefined ? undefined : toByteString(key), counters };
}

export const hitsOf = ({ counters }: Rule) => Atomics.load(counters, HITS);
export const countHit = ({ counters }: Rule) => Atomics.add(counters, HITS, 1) + 1;
export const skipsOf = ({ counters }: Rule) => Atomics.load(counters, SKIPS);
export const countSkip = ({ counters }: Rule) => void Atomics.add(counters, SKIPS, 1);
export const isLive = ({ counters }: Rule) => Atomics.load(counters, HAS_ENDED) === 0;
export const endRule = ({ counters }: Rule) => void Atomics.store(counters, HAS_ENDED, 1);

export const setsUpConnection = (command: Command) => SET_UP_COMMANDS.has(command.wireName);

export function matches({ commands, keyGlob }: Rule, command: Command, args: readonly string[]): boolean {
  const isNamed =
    commands?.some((name) => name === command.name || name === keyword(command.wireName)) ?? !setsUpConnection(command);
  if (!isNamed || keyGlob === undefined) return isNamed;
  return command.findKeys(args).some(({ position }) => matchesGlob(keyGlob, args[position - 1]));
}
