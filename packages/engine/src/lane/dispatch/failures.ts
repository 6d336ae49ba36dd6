import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { toByteString } from "../../base/text/bytes.js";
import type { ScriptPlace } from "../monitoring/fail-entry.js";
import { FailLog, type Writes } from "../monitoring/fail-log.js";
import { LATER_FAILURES_MAX, LISTED_MAX, listedText, TransactionListing, wordsOf } from "../monitoring/listing.js";
import { onlyErrorCode, REDACTED } from "../monitoring/redaction.js";
import type { ScriptRun } from "../scripting/run.js";
import type { Command } from "../table/command.js";
import type { Client } from "./client.js";
import type { Lane } from "./lane.js";

export interface QueuedCommand {
  readonly command: Command<Client>;
  readonly args: string[];
}

/** A transaction with an error among its replies. */
interface FailedRun {
  readonly queue: readonly QueuedCommand[];
  /** After a rollback there may be fewer replies than commands. */
  readonly replies: readonly Reply[];
  readonly dbIndex: number;
  /** The writes that stayed, or that the rollback undid. */
  readonly writeCount: number;
  readonly isRolledBack: boolean;
}

/** What a transaction's entry takes from that of a script in it. */
interface FailedScript {
  readonly place: ScriptPlace;
  readonly error: string;
  readonly holdsSecret: boolean;
}

const NO_WRITES: Writes = { kept: 0, undone: 0 };

/**
 * Tells the failure log and MONITOR of the transactions and scripts that have failed. Nothing here runs for work that
 * succeeds. Replayed work is left out, since it was reported where and when it first ran.
 */
export class Failures {
  readonly log: FailLog;
  /** The first scripts that have failed in the running transaction, by their replies, and what all of them undid. */
  private readonly failedScripts = new Map<ReplyError, FailedScript>();
  private undoneByScripts = 0;

  constructor(private readonly lane: Lane) {
    this.log = new FailLog(lane.settings, lane.host);
  }

  /** Reports a transaction that ran nothing. `cause` is its error, unless a command has been refused before. */
  transactionAborted(client: Client, listing: TransactionListing, cause: ReplyError): void {
    this.lane.stats.transactions.aborted++;
    this.recordTransaction(client, client.dbIndex, listing, NO_WRITES, listedText(cause.message));
  }

  transactionFailed(client: Client, { queue, replies, dbIndex, writeCount, isRolledBack }: FailedRun): void {
    const { stats, monitors } = this.lane;
    const listing = new TransactionListing(this.lane);
    const kept = isRolledBack ? 0 : writeCount;
    const writes = { kept, undone: writeCount - kept + this.undoneByScripts };
    let place: ScriptPlace | undefined;
    queue.forEach(({ command, args }, index) => {
      const reply = replies[index];
      const error = reply instanceof ReplyError ? reply : undefined;
      const script = error && this.failedScripts.get(error);
      // A script that has passed on a password has it in its source or among its arguments.
      listing.add(wordsOf(command, script?.holdsSecret ? [REDACTED] : args), script?.error ?? error?.message);
      if (error !== undefined && listing.errorCount === 1) place = script?.place;
    });
    this.failedScripts.clear();
    this.undoneByScripts = 0;
    if (isRolledBack) stats.transactions.rolledBack++;
    else if (writes.kept > 0) stats.transactions.partlyKept++;
    else stats.transactions.failed++;
    // MONITOR shows EXEC once it has run, and the mark belongs after that.
    if (isRolledBack) this.lane.afterReply(() => monitors.showRollback(client, "transaction", writes.undone));
    this.recordTransaction(client, dbIndex, listing, writes, "", place);
  }

  /** A script's own outcome is final: in an atomic transaction, a script that fails has rolled itself back. */
  scriptFailed(caller: Client, { program, calls, failure }: ScriptRun, reply: ReplyError, writes: Writes): void {
    if (caller.isReplaying) return;
    const listed = calls.list(this.lane);
    const { holdsSecret } = calls;
    const error = listedText(holdsSecret ? onlyErrorCode(reply.message) : reply.message);
    const place = {
      script: listedText(program.name),
      line: failure?.line ?? null,
      source: failure === undefined ? null : toByteString(holdsSecret ? REDACTED : failure.source),
    };
    if (caller.isInExec) {
      this.undoneByScripts += writes.undone;
      const mayBeListed = this.failedScripts.size < LISTED_MAX + LATER_FAILURES_MAX;
      if (mayBeListed) this.failedScripts.set(reply, { place, error, holdsSecret });
    } else if (writes.kept > 0) {
      this.lane.stats.partlyKeptScripts++;
    }
    const details = { ...place, "in-transaction": Number(caller.isInExec), "call-count": calls.count, calls: listed };
    this.log.record(caller, { kind: program.kind, dbIndex: caller.dbIndex, writes, error, details }, this.lane.nowMs);
  }

  private recordTransaction(
    client: Client,
    dbIndex: number,
    { commands, count, errorCount }: TransactionListing,
    writes: Writes,
    fallbackError: string,
    place?: ScriptPlace,
  ): void {
    if (client.isReplaying) return;
    const error = commands.find(([, , error]) => error !== null)?.[2] ?? fallbackError;
    const details = { ...place, "command-count": count, "error-count": errorCount, commands };
    this.log.record(client, { kind: "transaction", dbIndex, writes, error, details }, this.lane.nowMs);
  }
}
