// The checks that can stop a script from starting, or from making a call. They come in Redis's order.

import { err } from "../../base/protocol/errors.js";
import type { ReplyError } from "../../base/protocol/reply.js";
import { scriptPermissionRefusal } from "../access/refusals.js";
import { OUT_OF_MEMORY } from "../memory/memory-limits.js";
import type { ScriptRun } from "../scripting/run.js";
import { clusterScriptRefusal, scriptSlotRefusal } from "../scripting/slot-rules.js";
import { type Command, FLAG } from "../table/command.js";
import { irreversible, STALE, writeRefusal } from "./admission.js";
import type { Client } from "./client.js";
import type { Lane } from "./lane.js";

const NOT_DECLARED_READ_ONLY = err("Can not execute a script with write flag using *_ro command.");
const WRONG_ARITY = err("Wrong number of args calling Redis command from script");
const NOT_FROM_SCRIPT = err("This Redis command is not allowed from script");
const CALL_WHILE_STALE = err("Can not execute the command on a stale replica");
const READ_ONLY = err("Write commands are not allowed from read-only scripts.");

export function startRefusal(lane: Lane, run: ScriptRun): ReplyError | undefined {
  return (
    (lane.isCluster ? clusterScriptRefusal(run) : undefined) ??
    (lane.life.isStale && !run.program.declaration?.flags.has("allow-stale") ? STALE : undefined) ??
    (run.invocation.isReadOnly && run.program.declaration?.mayWrite ? NOT_DECLARED_READ_ONLY : undefined)
  );
}

function formRefusal(command: Command, args: readonly string[]): ReplyError | undefined {
  if (!command.accepts(args)) return WRONG_ARITY;
  return command.has(FLAG.noscript) ? NOT_FROM_SCRIPT : undefined;
}

function readOnlyRefusal(run: ScriptRun, command: Command): ReplyError | undefined {
  return run.isReadOnly && command.has(FLAG.write | FLAG.may_replicate) ? READ_ONLY : undefined;
}

function firstWriteRefusal(lane: Lane, run: ScriptRun, command: Command): ReplyError | undefined {
  if (!command.has(FLAG.write) || run.hasWritten || run.isReplayed) return undefined;
  return writeRefusal(lane);
}

function memoryRefusal(lane: Lane, run: ScriptRun, command: Command): ReplyError | undefined {
  if (!lane.memory.isOverLimit || run.hasWritten || run.isReplayed) return undefined;
  return command.has(FLAG.denyoom) && !run.program.declaration?.mayExceedMemory ? OUT_OF_MEMORY : undefined;
}

function atomicRefusal(run: ScriptRun, command: Command): ReplyError | undefined {
  if (!run.isAtomic || command.isReversible) return undefined;
  return irreversible(command, run.isDryRun ? "a dry run" : "atomic mode");
}

/** `client` is the client that makes the script's calls. It has the user of the script's caller. */
export function callRefusal(
  client: Client,
  run: ScriptRun,
  command: Command,
  args: readonly string[],
): ReplyError | undefined {
  const { lane } = client;
  return (
    formRefusal(command, args) ??
    (lane.life.isStale && !command.has(FLAG.stale) ? CALL_WHILE_STALE : undefined) ??
    (run.isReplayed ? undefined : scriptPermissionRefusal(lane.access, client, command, args)) ??
    readOnlyRefusal(run, command) ??
    firstWriteRefusal(lane, run, command) ??
    memoryRefusal(lane, run, command) ??
    (lane.isCluster ? scriptSlotRefusal(run, command, args) : undefined) ??
    atomicRefusal(run, command)
  );
}
