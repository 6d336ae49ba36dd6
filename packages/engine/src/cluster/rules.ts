// What Redis Cluster refuses even on a node that owns every slot.
import type { Client } from "../lane/client.js";
import { err } from "../protocol/errors.js";
import { ReplyError } from "../protocol/reply.js";
import type { ScriptRun } from "../scripting/run.js";
import type { Command } from "../table/command.js";
import { joinSlots, NO_SLOT, SEVERAL_SLOTS, slotOfKey, slotOfRequest } from "./slots.js";

export const CROSS_SLOT = new ReplyError("CROSSSLOT Keys in request don't hash to the same slot");
const NO_CLUSTER = err("Can not run script on cluster, 'no-cluster' flag is set.");
const CALL_SPANS_SLOTS = err("Script attempted to access a non local key in a cluster node");
const SCRIPT_SPANS_SLOTS = err("Script attempted to access keys that do not hash to the same slot");

/** A queued command is judged alone, and EXEC by the whole queue. */
export function slotRefusal(client: Client, command: Command, args: readonly string[]): ReplyError | undefined {
  const queue = command.name === "exec" ? client.transaction?.queue : undefined;
  const slot =
    queue?.reduce((joined, queued) => joinSlots(joined, slotOfRequest(queued.command, queued.args)), NO_SLOT) ??
    slotOfRequest(command, args);
  return slot === SEVERAL_SLOTS ? CROSS_SLOT : undefined;
}

export function clusterScriptRefusal({ program, isReplayed }: ScriptRun): ReplyError | undefined {
  return program.declaration?.flags.has("no-cluster") && !isReplayed ? NO_CLUSTER : undefined;
}

/** No one call may span slots. A script with a `#!` line, or a function, must also keep to one slot throughout. */
export function scriptSlotRefusal(run: ScriptRun, command: Command, args: readonly string[]): ReplyError | undefined {
  if (run.isReplayed) return undefined;
  const slot = slotOfRequest(command, args);
  if (slot === SEVERAL_SLOTS) return CALL_SPANS_SLOTS;
  if (run.program.declaration?.flags.has("allow-cross-slot-keys") ?? true) return undefined;
  const { keyCount, args: scriptArgs } = run.invocation;
  const joined = joinSlots(run.slot ?? (keyCount > 0 ? slotOfKey(scriptArgs[2]) : NO_SLOT), slot);
  if (joined === SEVERAL_SLOTS) return SCRIPT_SPANS_SLOTS;
  run.slot = joined;
  return undefined;
}

/** For the commands that reach beyond database 0. */
export function forbidInCluster({ lane }: Client, commandName: string): void {
  if (lane.isCluster) throw err(`${commandName} is not allowed in cluster mode`);
}
