import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { stringBytes } from "../../base/text/bytes.js";
import { queuedPermissionRefusal } from "../access/refusals.js";
import { type ListingRules, TransactionListing, type Words, wordsOf } from "../monitoring/listing.js";
import type { Command } from "../table/command.js";
import type { Client } from "./client.js";
import type { QueuedCommand } from "./failures.js";

const QUEUED_COMMAND_BYTES = 96;
const POINTER_BYTES = 8;

const runQueued = (client: Client, command: Command<Client>, args: string[]) =>
  (client.isReplaying ? undefined : queuedPermissionRefusal(client.lane.access, client, command, args)) ??
  client.lane.callQueued(client, command, args);

const isError = (reply: Reply) => reply instanceof ReplyError;

/** What EXEC answers when it is itself refused, which ends the transaction too. */
export const discardedBecauseOf = ({ message }: ReplyError) =>
  new ReplyError(`EXECABORT Transaction discarded because of: ${message.replace(/^ERR /, "")}`);

/** The commands between MULTI and EXEC. */
export class Transaction {
  readonly queue: QueuedCommand[] = [];
  /** The union and the intersection of the queued commands' FLAG bits. */
  anyFlags = 0;
  everyFlags = ~0;
  /** An estimate of the memory that the queue holds. */
  bytes = 0;
  /** Once a command has been refused, this takes the place of the queue. */
  private listing: TransactionListing | undefined;

  constructor(readonly isAtomic: boolean) {}

  /** A command was refused while queueing, so EXEC will run nothing. This is Redis's DIRTY_EXEC. */
  get isDirty(): boolean {
    return this.listing !== undefined;
  }

  add(command: Command<Client>, args: string[], flags: number): void {
    if (this.listing !== undefined) return void this.listing.add(wordsOf(command, args));
    this.queue.push({ command, args });
    this.anyFlags |= flags;
    this.everyFlags &= flags;
    this.bytes += QUEUED_COMMAND_BYTES;
    for (let i = 0; i < args.length; i++) this.bytes += POINTER_BYTES + stringBytes(args[i]);
  }

  /**
   * Whether the transaction starts by changing the server's role, as Sentinel's do. A change of role cannot be rolled
   * back, so in atomic mode such a transaction may not touch data.
   */
  changesRole(next?: Command): boolean {
    return (this.queue[0]?.command ?? next)?.spec.changesRole === true;
  }

  markDirty(rules: ListingRules, refused: Words, error: ReplyError): void {
    this.listing ??= this.listQueue(rules);
    this.listing.add(refused, error.message);
    this.queue.length = 0;
    this.bytes = 0;
  }

  /** Reports that EXEC has run nothing, because of a refused command or else because of `cause`. */
  abort(client: Client, cause: ReplyError): void {
    client.lane.failures.transactionAborted(client, this.listing ?? this.listQueue(client.lane), cause);
  }

  /** Runs the queue. A command that fails does so alone, unless the transaction is atomic. */
  run(client: Client): Reply {
    if (this.isAtomic && !this.changesRole()) return this.runAtomically(client);
    const { lane, dbIndex } = client;
    const { queue } = this;
    const writesBefore = lane.shared.writeCount;
    const replies = queue.map(({ command, args }) => runQueued(client, command, args));
    if (replies.some(isError)) {
      const writeCount = lane.shared.writeCount - writesBefore;
      lane.failures.transactionFailed(client, { queue, replies, dbIndex, writeCount, isRolledBack: false });
    } else {
      lane.stats.transactions.committed++;
      if (replies.length > 0) lane.skipLap();
    }
    return replies;
  }

  private runAtomically(client: Client): Reply {
    const { lane, db } = client;
    const { queue } = this;
    const savepoint = lane.shared.undo.open();
    const replies: Reply[] = [];
    for (const { command, args } of queue) {
      const reply = runQueued(client, command, args);
      replies.push(reply);
      if (reply instanceof ReplyError) {
        const writeCount = lane.shared.undo.rollBack(savepoint);
        client.db = db;
        lane.failures.transactionFailed(client, { queue, replies, dbIndex: db.index, writeCount, isRolledBack: true });
        const cause = `command ${replies.length} (${command.name}) failed: ${reply.message}`;
        return new ReplyError(`EXECABORT Transaction rolled back because ${cause}`, reply.script);
      }
    }
    lane.shared.undo.release();
    lane.stats.transactions.committed++;
    return replies;
  }

  private listQueue(rules: ListingRules): TransactionListing {
    const listing = new TransactionListing(rules);
    for (const { command, args } of this.queue) listing.add(wordsOf(command, args));
    return listing;
  }
}
