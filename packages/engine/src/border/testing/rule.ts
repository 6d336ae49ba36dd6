// A rule says which commands a fault or recording applies to. It is plain data, since a server makes it on one thread
// and uses it on another. Its counters are shared memory, so a test can read and end it without a message.

import { invalidOption } from "../../base/coded-error.js";
import { keyword, toByteString } from "../../base/text/bytes.js";
import { matchesGlob } from "../../base/text/glob.js";
import type { Command } from "../../lane/table/command.js";
import type { CommandFilter } from "./types.js";

export interface Rule {
  /** The name as in the command table, such as "config" or "config|set". */
  readonly command: string | undefined;
  readonly keyGlob: string | undefined;
  readonly counters: Int32Array;
}

const HITS = 0;
const HAS_ENDED = 1;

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
]);

export const FILTER_TYPES = { command: "string", key: "string" };

export function newRule({ command, key }: CommandFilter, isCommand: (name: string) => boolean): Rule {
  const name = command === undefined ? undefined : keyword(command).trim().replace(/ +/, "|");
  if (name !== undefined && !isCommand(name)) throw invalidOption(`There is no command '${command}'`);
  const counters = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  return { command: name, keyGlob: key === undefined ? undefined : toByteString(key), counters };
}

export const hitsOf = ({ counters }: Rule) => Atomics.load(counters, HITS);
export const countHit = ({ counters }: Rule) => Atomics.add(counters, HITS, 1) + 1;
export const isLive = ({ counters }: Rule) => Atomics.load(counters, HAS_ENDED) === 0;
export const endRule = ({ counters }: Rule) => void Atomics.store(counters, HAS_ENDED, 1);

export const setsUpConnection = (command: Command) => SET_UP_COMMANDS.has(command.wireName);

export function matches({ command: name, keyGlob }: Rule, command: Command, args: readonly string[]): boolean {
  const isNamed =
    name === undefined ? !setsUpConnection(command) : name === command.name || name === keyword(command.wireName);
  if (!isNamed || keyGlob === undefined) return isNamed;
  return command.findKeys(args).some(({ position }) => matchesGlob(keyGlob, args[position - 1]));
}
