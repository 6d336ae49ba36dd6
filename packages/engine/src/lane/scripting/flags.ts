import { err } from "../../base/protocol/errors.js";
import { splitWords } from "../../base/text/words.js";
import { FLAG } from "../table/command.js";
import { SHEBANG_BYTES_MAX } from "./limits.js";

/**
 * The flags of a function, in the order of FUNCTION LIST. All are Redis's but the last, with which Upstash runs scripts
 * on different keys in parallel. We accept that flag and ignore it.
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

  /** Adjusts the FLAG bits of the EVAL or FCALL that runs this, so that it can be refused or paused up front. */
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

/** Returns the `#!` line, or undefined if it has no newline or is too long. */
export function shebangLine(source: string): string | undefined {
  const end = source.indexOf("\n");
  return end < 0 || end > SHEBANG_BYTES_MAX ? undefined : source.slice(0, end);
}

/** The newline after the `#!` line is kept, so that line numbers stay true. */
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

/** Returns undefined for a script without a `#!` line. Such a script is checked only call by call. */
export function readDeclaration(source: string): Declaration | undefined {
  if (!hasShebang(source)) return undefined;
  const line = shebangLine(source);
  if (line === undefined) throw err("Invalid script shebang");
  const words = splitWords(line);
  if (words === undefined) throw err("Invalid engine in script shebang");
  if (words[0] !== "#!lua") throw err(`Unexpected engine in script shebang: ${words[0]}`);
  return new Declaration(new Set(words.slice(1).flatMap(readFlags)));
}
