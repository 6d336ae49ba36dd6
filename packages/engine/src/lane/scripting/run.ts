import { currentLineIn, type LuaTable, type LuaValue } from "@onelane/lua";
import type { ReplyError } from "../../base/protocol/reply.js";
import type { ScriptFailure } from "../../base/protocol/script-failure.js";
import type { KnownCommands } from "../monitoring/redaction.js";
import { FAILED_CALLS_MAX } from "./limits.js";
import { CHUNK_NAMES, type Program } from "./program.js";
import type { Trace } from "./trace.js";

/** One request to run a script or function. */
export interface Invocation {
  readonly commandName: string;
  /** The script or its name, the number of keys, the keys, and the other arguments. */
  readonly args: readonly string[];
  readonly keyCount: number;
  /** It came by one of the _RO commands. */
  readonly isReadOnly: boolean;
  /** Present under SCRIPT DEBUG. */
  readonly trace: Trace | undefined;
  /** Tells which command a failed call was of, even a renamed one, so that its passwords can be left out. */
  readonly commands: KnownCommands;
}

/** What a run depends on in the client that asks for it. */
export interface ScriptCaller {
  readonly isAtomic: boolean;
  /** It applies commands that were accepted earlier or elsewhere. */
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
  /** It is undone even if it succeeds. */
  readonly isDryRun: boolean;
  /** Any failure undoes it. */
  readonly isAtomic: boolean;
  /** It was accepted earlier or elsewhere, so it is refused nothing and never stopped. */
  readonly isReplayed: boolean;
  /** Once it has called a write command, it may finish whatever else happens, so as not to leave half its work. */
  hasWritten = false;
  /** SCRIPT KILL or FUNCTION KILL has been accepted. */
  isKilled = false;
  /** In cluster mode, the slot that its calls have kept to. */
  slot: number | undefined;
  /** Made at the first call that fails, so that other runs do not pay for it. */
  failedCalls: FailedCall[] | undefined;
  /** Where it failed, if anybody would see that. */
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

  /** Notes a call that has failed, and hands back `table`, which is its error as the script gets it. */
  noteFailedCall(values: readonly LuaValue[], error: ReplyError, table: LuaTable): LuaTable {
    this.failedCalls ??= [];
    if (this.failedCalls.length === FAILED_CALLS_MAX) this.failedCalls.shift();
    this.failedCalls.push({ values, error, table, line: currentLineIn(CHUNK_NAMES[this.program.kind]) });
    return table;
  }
}
