import type { Protocol, Reply, ReplyError } from "../../base/protocol/reply.js";
import type { Command } from "../table/command.js";
import type { ScriptRun } from "./run.js";

/** How a script reaches commands. It acts as a client of its own, so that SELECT does not reach the script's caller. */
export interface Dispatcher<Caller> {
  /** The form in which the script wants replies, which `redis.setresp` chooses. */
  protocol: Protocol;
  /** Starts a run with the caller's database and rights, or says why it may not start. */
  begin(caller: Caller, run: ScriptRun): ReplyError | undefined;
  /** The command that these words name, or why the script may not call it. */
  admit(run: ScriptRun, name: string, args: readonly string[]): Command<Caller> | ReplyError;
  call(command: Command<Caller>, args: string[]): Reply;
  /** Whether the caller's user may make this call, or why these words are no call. */
  isPermitted(name: string, args: readonly string[]): boolean | ReplyError;
}

/** Readings of the monotonic clock, which scripts share with the commands that they call, since each has a cost. */
export interface Stopwatch {
  /** The latest reading. One is taken after each of a script's calls. */
  readonly lapMs: number;
  lap(): number;
  /** When the running command began. */
  callStartMs(): number;
}
