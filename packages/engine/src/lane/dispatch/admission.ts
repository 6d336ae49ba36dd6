import { err, unknownCommand, unknownSubcommand } from "../../base/protocol/errors.js";
import { ReplyError } from "../../base/protocol/reply.js";
import { permissionRefusal } from "../access/refusals.js";
import { slotRefusal } from "../cluster/rules.js";
import { argumentBytes } from "../memory/costs.js";
import { HEAP_FULL, OUT_OF_MEMORY } from "../memory/memory-limits.js";
import { type Command, FLAG } from "../table/command.js";
import type { CommandTable } from "../table/command-table.js";
import type { Client } from "./client.js";
import type { Lane } from "./lane.js";
import type { Transaction } from "./transaction.js";

const NO_AUTH = new ReplyError("NOAUTH Authentication required.");
const LOADING = new ReplyError("LOADING Redis is loading the dataset in memory");
const READ_ONLY = new ReplyError("READONLY You can't write against a read only replica.");
const ALWAYS_READ_ONLY = new ReplyError(
  `${READ_ONLY.message} Onelane ignores 'replica-read-only no', since a replica holds just what its primary does.`,
);
const TOO_FEW_REPLICAS = new ReplyError("NOREPLICAS Not enough good replicas to write.");
export const STALE = new ReplyError("MASTERDOWN Link with MASTER is down and replica-serve-stale-data is set to 'no'.");
const KEYSPACE_FORBIDDEN = err("Replica can't interact with the keyspace");
const NOT_IN_TRANSACTION = err("Command not allowed inside a transaction");
const TRANSACTION_TOO_LARGE = err("Transaction is larger than client-query-buffer-limit");

export function unknownRequest(commands: CommandTable<Client>, name: string, args: readonly string[]): ReplyError {
  const container = commands.find(name, []);
  return container === undefined ? unknownCommand(name, args) : unknownSubcommand(container.name, args[0]);
}

export const irreversible = (command: Command, where = "atomic mode") =>
  err(`Command '${command.name}' cannot be rolled back, so it is not allowed in ${where}`);

const onlyAdministration = ({ wireName }: Command) =>
  err(`In atomic mode, a transaction that starts with ${wireName} may hold only admin commands`);

function transactionRefusal(lane: Lane, transaction: Transaction, command: Command): ReplyError | undefined {
  if (command.isNeverQueued) return undefined;
  if (command.has(FLAG.no_multi)) return NOT_IN_TRANSACTION;
  if (transaction.isAtomic && transaction.changesRole(command)) {
    if (!command.has(FLAG.admin)) return onlyAdministration(transaction.queue[0]?.command ?? command);
  } else if (transaction.isAtomic && !command.isReversible) {
    return irreversible(command);
  }
  return transaction.bytes > lane.settings.values["client-query-buffer-limit"] ? TRANSACTION_TOO_LARGE : undefined;
}

/** As in Redis, queueing any command counts as using more memory. */
function memoryRefusal(
  { lane, transaction }: Client,
  command: Command,
  args: readonly string[],
  flags: number,
): ReplyError | undefined {
  const { memory } = lane;
  const isQueued = transaction !== undefined && !command.isNeverQueued;
  if (memory.isLimited && lane.scriptRunner.busyError === undefined) memory.checkLimit();
  if (!isQueued && !(flags & FLAG.denyoom)) return undefined;
  if (memory.isOverLimit && !lane.life.isReplica) return OUT_OF_MEMORY;
  if (!isQueued && memory.isCache) {
    // Nothing may be evicted now. If a pause is the reason, the write is checked again when the pause ends.
    if (!lane.mayEvict) return undefined;
    // If the room cannot be made, EXEC is refused now, so that the transaction does not fail halfway through.
    if (!memory.makeRoomFor(argumentBytes(args) + (transaction?.bytes ?? 0)) && transaction !== undefined)
      return HEAP_FULL;
  }
  if (!isQueued && !memory.policy.isFull) return undefined;
  return memory.admitsData(argumentBytes(args)) ? undefined : HEAP_FULL;
}

function subscriberRefusal(client: Client, { name, spec }: Command): ReplyError | undefined {
  if (!client.isListeningOnly || spec.isAllowedWhileSubscribed) return undefined;
  const allowed = "(P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET";
  return err(`Can't execute '${name}': only ${allowed} are allowed in this context`);
}

/** A replica or monitor may not use keys, as its own commands would be streamed back to it. */
function replicaRefusal(flags: number): ReplyError | undefined {
  return flags & (FLAG.write | FLAG.readonly | FLAG.may_replicate) ? KEYSPACE_FORBIDDEN : undefined;
}

/** Returns the error for a write if none is allowed now. A script is checked too, before its first write. */
export function writeRefusal({ life, settings }: Lane): ReplyError | undefined {
  const { isReplica, writeError, lacksReplicas } = life;
  if (isReplica) return settings.values["replica-read-only"] ? READ_ONLY : ALWAYS_READ_ONLY;
  return writeError ?? (lacksReplicas ? TOO_FEW_REPLICAS : undefined);
}

/** Returns the error for a well-formed request that may not run now. The checks come in Redis's order. */
export function refusal(
  client: Client,
  command: Command,
  args: readonly string[],
  flags: number,
): ReplyError | undefined {
  const { lane, transaction } = client;
  const { life } = lane;
  const { busyError } = lane.scriptRunner;
  // Most checks are guarded by a cheap test of whether they apply, so that an ordinary request calls almost none.
  return (
    client.restriction?.(command, args) ??
    (!client.isAuthenticated && client.needsAuth && !command.has(FLAG.no_auth) ? NO_AUTH : undefined) ??
    (transaction && transactionRefusal(lane, transaction, command)) ??
    (client.user.isUnrestricted ? undefined : permissionRefusal(lane.access, client, command, args)) ??
    (lane.isCluster ? slotRefusal(command, args, transaction?.queue) : undefined) ??
    memoryRefusal(client, command, args, flags) ??
    (flags & FLAG.write ? writeRefusal(lane) : undefined) ??
    (client.subscriptions && subscriberRefusal(client, command)) ??
    (life.isStale && !(flags & FLAG.stale) ? STALE : undefined) ??
    (life.state === "loading" && !(flags & FLAG.loading) ? LOADING : undefined) ??
    (busyError && !command.has(FLAG.allow_busy) ? busyError : undefined) ??
    (client.isMonitor || client.link === "replica" ? replicaRefusal(flags) : undefined)
  );
}
