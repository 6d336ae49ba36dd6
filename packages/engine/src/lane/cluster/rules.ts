// What Redis Cluster refuses even on a node that owns every slot.
import { err } from "../../base/protocol/errors.js";
import { ReplyError } from "../../base/protocol/reply.js";
import type { Command } from "../table/command.js";
import { joinSlots, SEVERAL_SLOTS, slotOfRequest } from "./slots.js";

export const CROSS_SLOT = new ReplyError("CROSSSLOT Keys in request don't hash to the same slot");

interface Request {
  readonly command: Command;
  readonly args: readonly string[];
}

/** Refuses keys in several slots. For EXEC, the keys of all queued commands count along with its own. */
export function slotRefusal(
  command: Command,
  args: readonly string[],
  transaction: readonly Request[] | undefined,
): ReplyError | undefined {
  let slot = slotOfRequest(command, args);
  if (command.name === "exec") {
    for (const queued of transaction ?? []) slot = joinSlots(slot, slotOfRequest(queued.command, queued.args));
  }
  return slot === SEVERAL_SLOTS ? CROSS_SLOT : undefined;
}

/** A cluster has only database 0, so commands that use another database call this first. */
export function forbidInCluster({ isCluster }: { readonly isCluster: boolean }, commandName: string): void {
  if (isCluster) throw err(`${commandName} is not allowed in cluster mode`);
}
