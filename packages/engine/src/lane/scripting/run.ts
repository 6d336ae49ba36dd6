import { currentLineIn, type LuaTable, type LuaValue } from "@onelane/lua";
import type { ReplyError } from "../../base/protocol/reply.js";
import type { ScriptFailure } from "../../base/protocol/script-failure.js";
import type { KnownCommands } from "../monitoring/redaction.js";
import { FAILED_CALLS_MAX } from "./limits.js";
import { CHUNK_NAMES, type Program } from "./program.js";
import { RecentCalls } from "./recent-calls.js";
import type { Trace } from "./trace.js";

/** One request to run a script or function. */
export interface Invocation {
  readonly commandName: string;
  /** The script or its name, the number of keys, the keys, and the other arguments. */
  readonly args: readonly string[];
  readonly keyCount: number;
  /** Whether the command was EVAL_RO, EVALSHA_RO or FCALL_RO. */
  readonly isReadOnly: boolean;
  /** Present under SCRIPT DEBUG. */
  readonly trace: Trace | undefined;
  /** Used to look up the command of a failed call, even a renamed one, so that its passwords can be hidden. */
  readonly commands: KnownCommands;
}

/** What a run needs to know about the client that started it. */
export interface ScriptCaller {
  readonly isAtomic: boolean;
  /** Whether the client replays commands from a store or a primary. */
  readonly isReplaying: boolean;
}

/** A `redis.call` or `redis.pcall` that gave an error. */
export interface FailedCall {
  readonly values: readonly LuaValue[];
  readonly error: ReplyError;
  /** The error as the script got it. */
  readonly table: LuaTable;
  readonly line: number | undefined;
}

/** The state of the script or function that is running. */
export class ScriptRun {
  readonly isReadOnly: boolean;
  /** A dry run is rolled back even if it succeeds. */
  readonly isDryRun: boolean;
  /** An atomic run is rolled back on any failure. */
  readonly isAtomic: boolean;
  /** A replayed run was accepted once already, so it is spared most checks, the time limit and SCRIPT KILL. */
  readonly isReplayed: boolean;
  /** Once a run has written, `maxmemory` and write errors no longer stop it, since it would leave half its work. */
  hasWritten = false;
  /** SCRIPT KILL or FUNCTION KILL has been accepted. */
  isKilled = false;
  /** In cluster mode, the slot that all the run's calls have used so far. */
  slot: number | undefined;
  readonly calls = new RecentCalls();
  /** The latest failed calls, if any. A script may catch an error, and raise it again after other calls. */
  failedCalls: FailedCall[] | undefined;
  /** The latest error that the script has made with `redis.error_reply`, which it is likely to return. */
  ownError: { readonly value: LuaValue; readonly line: number | undefined } | undefined;
  /** Where the run failed, if that is known. */
  failure: ScriptFailure | undefined;

  constructor(
    caller: ScriptCaller,
    readonly program: Program,
    readonly invocation: Invocation,
    readonly startMs: number,
    isInAtomicWork: boolean,
  ) {
    const { declaration } = program;
    this.isReadOnly = invocation.isReadOnly || declaration?.mayWrite === false;
    this.isDryRun = invocation.trace?.isDryRun === true;
    this.isAtomic = this.isDryRun || declaration?.isAtomic === true || caller.isAtomic || isInAtomicWork;
    this.isReplayed = caller.isReplaying;
  }

  /** Records a failed call. `table` is the error as the script sees it, and is returned for convenience. */
  noteFailedCall(values: readonly LuaValue[], error: ReplyError, table: LuaTable): LuaTable {
    this.calls.fail(this.invocation.commands, error);
    this.failedCalls ??= [];
    if (this.failedCalls.length === FAILED_CALLS_MAX) this.failedCalls.shift();
    this.failedCalls.push({ values, error, table, line: currentLineIn(CHUNK_NAMES[this.program.kind]) });
    return table;
  }

  noteOwnError(value: LuaValue): LuaValue {
    this.ownError = { value, line: currentLineIn(CHUNK_NAMES[this.program.kind]) };
    return value;
  }
}
