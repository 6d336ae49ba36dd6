// What Redis Cluster refuses a script, even on a node that owns every slot.

import { err } from "../../base/protocol/errors.js";
import type { ReplyError } from "../../base/protocol/reply.js";
import { joinSlots, NO_SLOT, SEVERAL_SLOTS, slotOfKey, slotOfRequest } from "../cluster/slots.js";
import type { Command } from "../table/command.js";
import type { ScriptRun } from "./run.js";

const NO_CLUSTER = err("Can not run script on cluster, 'no-cluster' flag is set.");
const CALL_SPANS_SLOTS = err("Script attempted to access a non local key in a cluster node");
const SCRIPT_SPANS_SLOTS = err("Script attempted to access keys that do not hash to the same slot");

export function clusterScriptRefusal({ program, isReplayed }: ScriptRun): ReplyError | undefined {
  return program.declaration?.flags.has("no-cluster") && !isReplayed ? NO_CLUSTER : undefined;
}

/** No single call may span slots. A function, or a script with a `#!` line, must also keep to one slot throughout. */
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
