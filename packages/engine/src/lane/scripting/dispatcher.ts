import type { Protocol, Reply, ReplyError } from "../../base/protocol/reply.js";
import type { Writes } from "../monitoring/fail-log.js";
import type { Command } from "../table/command.js";
import type { ScriptRun } from "./run.js";

/** A script calls commands through this. It has a client of its own, so that SELECT does not affect the caller. */
export interface Dispatcher<Caller> {
  /** The form in which the script wants replies, which `redis.setresp` chooses. */
  protocol: Protocol;
  /** Starts a run with the caller's database and rights, or returns the error that stops it from starting. */
  begin(caller: Caller, run: ScriptRun): ReplyError | undefined;
  /** Returns the command that these words name, or the error if the script may not call it. */
  admit(run: ScriptRun, name: string, args: readonly string[]): Command<Caller> | ReplyError;
  call(command: Command<Caller>, args: string[]): Reply;
  /** Returns whether the caller's user may make this call, or an error if the call is malformed. */
  isPermitted(name: string, args: readonly string[]): boolean | ReplyError;
  /** Hears that a run has been undone, whether it failed or was a dry run. */
  rolledBack(caller: Caller, run: ScriptRun, writeCount: number): void;
  failed(caller: Caller, run: ScriptRun, error: ReplyError, writes: Writes): void;
}

/** Reading the monotonic clock has a cost, so a script shares its readings with the commands that it calls. */
export interface Stopwatch {
  /** The latest reading. One is taken after each of a script's calls. */
  readonly lapMs: number;
  lap(): number;
  /** When the running command began. */
  callStartMs(): number;
}
