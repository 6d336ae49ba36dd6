import { err } from "../../base/protocol/errors.js";
import { splitWords } from "../../base/text/words.js";
import { FLAG } from "../table/command.js";
import { SHEBANG_BYTES_MAX } from "./limits.js";

/**
 * Redis's flags, in the order in which FUNCTION LIST gives them. The last is Upstash's, and lets scripts on different
 * keys overlap there. In one lane it changes nothing.
 */
export const FUNCTION_FLAGS = [
  "no-writes",
  "allow-oom",
  "allow-stale",
  "no-cluster",
  "allow-cross-slot-keys",
  "allow-key-locking",
] as const;
/** A library cannot be flagged atomic, or Redis could no longer load it from our files. */
const SCRIPT_FLAGS = [...FUNCTION_FLAGS, "atomic"] as const;

export type ScriptFlag = (typeof SCRIPT_FLAGS)[number];

/** What a script's `#!` line, or a function's registration, says about it. */
export class Declaration {
  readonly mayWrite: boolean;
  readonly mayExceedMemory: boolean;
  readonly isAtomic: boolean;

  constructor(readonly flags: ReadonlySet<ScriptFlag>) {
    this.mayWrite = !flags.has("no-writes");
    this.mayExceedMemory = !this.mayWrite || flags.has("allow-oom");
    this.isAtomic = flags.has("atomic");
  }

  /** The FLAG bits of a command that runs this, so that it is refused or held before it starts. */
  applyTo(commandFlags: number): number {
    return (
      (commandFlags & ~(FLAG.stale | FLAG.may_replicate)) |
      (this.mayWrite ? FLAG.write : 0) |
      (this.mayExceedMemory ? 0 : FLAG.denyoom) |
      (this.flags.has("allow-stale") ? FLAG.stale : 0)
    );
  }
}

export const hasShebang = (source: string) => source.startsWith("#!");

/** The `#!` line, if it ends. */
export function shebangLine(source: string): string | undefined {
  const end = source.indexOf("\n");
  return end < 0 || end > SHEBANG_BYTES_MAX ? undefined : source.slice(0, end);
}

/** Keeps the first line's end, so that line numbers stay true. */
export const withoutShebang = (source: string) => (hasShebang(source) ? source.slice(source.indexOf("\n")) : source);

function readFlags(option: string): ScriptFlag[] {
  if (!option.startsWith("flags=")) throw err(`Unknown lua shebang option: ${option}`);
  const list = option.slice("flags=".length);
  return (list === "" ? [] : list.split(",")).map((name) => {
    const flag = SCRIPT_FLAGS.find((known) => known === name);
    if (flag === undefined) throw err(`Unexpected flag in script shebang: ${name}`);
    return flag;
  });
}

/** Undefined for a script without a `#!` line, whose calls are judged only as it makes them. */
export function readDeclaration(source: string): Declaration | undefined {
  if (!hasShebang(source)) return undefined;
  const line = shebangLine(source);
  if (line === undefined) throw err("Invalid script shebang");
  const words = splitWords(line);
  if (words === undefined) throw err("Invalid engine in script shebang");
  if (words[0] !== "#!lua") throw err(`Unexpected engine in script shebang: ${words[0]}`);
  return new Declaration(new Set(words.slice(1).flatMap(readFlags)));
}
