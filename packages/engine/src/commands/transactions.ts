import { err } from "../base/protocol/errors.js";
import { NULL_ARRAY, OK, type Reply, ReplyError } from "../base/protocol/reply.js";
import type { Client } from "../lane/dispatch/client.js";
import { discardedBecauseOf, Transaction } from "../lane/dispatch/transaction.js";
import { FLAG } from "../lane/table/command.js";
import { foundKeys, keyRange } from "../lane/table/key-specs.js";
import { defineCommands } from "./define.js";
import { CONDITIONS_SYNTAX, conditionKeys, keyOfUnmetCondition } from "./exec-conditions.js";

const WATCHED_KEYS_MAX = 1_000_000;
const DIRTY = new ReplyError("EXECABORT Transaction discarded because of previous errors.");

/** EXEC takes on its queue's flags, so that it is paused or refused whenever one of the queued commands would be. */
const INHERITED_FROM_ANY = FLAG.write | FLAG.denyoom | FLAG.may_replicate;
const INHERITED_FROM_ALL = FLAG.loading | FLAG.stale;

function answerConflict({ lane: { stats } }: Client, dbIndex: number, key: string): Reply {
  stats.transactions.conflicted++;
  stats.conflicts.record(dbIndex, key);
  return NULL_ARRAY;
}

/** Returns what EXEC answers if one of its conditions fails, or undefined if all of them hold. */
function conditionsRefusal(client: Client, transaction: Transaction, args: readonly string[]): Reply | undefined {
  try {
    const key = keyOfUnmetCondition(client.db, args);
    return key === undefined ? undefined : answerConflict(client, client.db.index, key);
  } catch (error) {
    if (!(error instanceof ReplyError)) throw error;
    transaction.abort(client, error);
    return discardedBecauseOf(error);
  }
}

export const transactionCommands = defineCommands("transactions", [
  {
    name: "multi",
    summary: "Starts queueing commands for a transaction.",
    arity: 1,
    flags: ["noscript", "loading", "stale", "fast", "allow_busy"],
    isNeverQueued: true,
    run(client) {
      if (client.transaction !== undefined) throw err("MULTI calls can not be nested");
      client.transaction = new Transaction(client.isAtomic);
      client.lane.skipLap();
      return OK;
    },
  },
  {
    name: "exec",
    summary: "Runs the queued commands if every condition holds, with no other client's in between.",
    syntax: CONDITIONS_SYNTAX,
    arity: -1,
    flags: ["noscript", "loading", "stale", "skip_slowlog", "no_mandatory_keys"],
    keys: [foundKeys("RO access", conditionKeys)],
    isNeverQueued: true,
    flagsFor({ transaction }, args, declared) {
      if (transaction === undefined) return declared;
      // A condition reads a key, and so needs the data to be there as much as a queued GET does.
      const everyFlags = args.length > 0 ? 0 : transaction.everyFlags;
      return (declared | (transaction.anyFlags & INHERITED_FROM_ANY)) & (everyFlags | ~INHERITED_FROM_ALL);
    },
    run(client, args) {
      const { transaction, lane } = client;
      if (transaction === undefined) throw err("EXEC without MULTI");
      const conflict = lane.watches.conflictOf(client);
      lane.endTransaction(client);
      if (transaction.isDirty) {
        transaction.abort(client, DIRTY);
        throw DIRTY;
      }
      if (conflict !== undefined) return answerConflict(client, conflict.db.index, conflict.key);
      const refusal = args.length > 0 ? conditionsRefusal(client, transaction, args) : undefined;
      if (refusal !== undefined) return refusal;
      client.isInExec = true;
      const reply = transaction.run(client);
      client.isInExec = false;
      return reply;
    },
  },
  {
    name: "discard",
    summary: "Drops the queued commands and the watches.",
    arity: 1,
    flags: ["noscript", "loading", "stale", "fast", "allow_busy"],
    isNeverQueued: true,
    run(client) {
      if (client.transaction === undefined) throw err("DISCARD without MULTI");
      client.abandonTransaction();
      return OK;
    },
  },
  {
    name: "watch",
    summary: "Makes the next EXEC run nothing if any of the keys changes first.",
    syntax: "key...",
    arity: -2,
    flags: ["noscript", "loading", "stale", "fast", "allow_busy"],
    keys: [keyRange(1, -1, "RO")],
    isNeverQueued: true,
    run(client, keys) {
      const { watches } = client.lane;
      if (client.transaction !== undefined) throw err("WATCH inside MULTI is not allowed");
      if (watches.countFor(client) + keys.length > WATCHED_KEYS_MAX) {
        throw err(`A client may watch at most ${WATCHED_KEYS_MAX} keys`);
      }
      const refusal = client.lane.memory.interestRefusal(keys, watches.keyCountIn(client.db.index));
      if (refusal !== undefined) throw refusal;
      for (const key of keys) watches.add(client, key);
      return OK;
    },
  },
  {
    name: "unwatch",
    summary: "Stops watching keys.",
    arity: 1,
    flags: ["noscript", "loading", "stale", "fast", "allow_busy"],
    isReversible: true,
    run(client) {
      client.lane.watches.clear(client);
      return OK;
    },
  },
]);
