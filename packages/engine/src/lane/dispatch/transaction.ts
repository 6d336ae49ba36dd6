import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { stringBytes } from "../../base/text/bytes.js";
import { queuedPermissionRefusal } from "../access/refusals.js";
import type { Command } from "../table/command.js";
import type { Client } from "./client.js";

interface QueuedCommand {
  readonly command: Command<Client>;
  readonly args: string[];
}

const QUEUED_COMMAND_BYTES = 96;
const POINTER_BYTES = 8;

const runQueued = (client: Client, command: Command<Client>, args: string[]) =>
  (client.isReplaying ? undefined : queuedPermissionRefusal(client.lane.access, client, command, args)) ??
  client.lane.callQueued(client, command, args);

/** What EXEC answers when it is itself refused, which ends the transaction too. */
export const discardedBecauseOf = ({ message }: ReplyError) =>
  new ReplyError(`EXECABORT Transaction discarded because of: ${message.replace(/^ERR /, "")}`);

/** The commands between MULTI and EXEC. */
export class Transaction {
  readonly queue: QueuedCommand[] = [];
  /** A command was refused while queueing, so EXEC will run nothing. This is Redis's DIRTY_EXEC. */
  isDirty = false;
  /** The union and the intersection of the queued commands' FLAG bits. */
  anyFlags = 0;
  everyFlags = ~0;
  /** An estimate of the memory that the queue holds. */
  bytes = 0;

  constructor(readonly isAtomic: boolean) {}

  add(command: Command<Client>, args: string[], flags: number): void {
    if (this.isDirty) return;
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

  markDirty(): void {
    this.isDirty = true;
    this.queue.length = 0;
    this.bytes = 0;
  }

  /** Runs the queue. A command that fails does so alone, unless the transaction is atomic. */
  run(client: Client): Reply {
    if (this.isAtomic && !this.changesRole()) return this.runAtomically(client);
    const replies = this.queue.map(({ command, args }) => runQueued(client, command, args));
    if (replies.length > 0) client.lane.skipLap();
    return replies;
  }

  private runAtomically(client: Client): Reply {
    const { lane, db } = client;
    const savepoint = lane.shared.undo.open();
    const replies: Reply[] = [];
    for (const { command, args } of this.queue) {
      const reply = runQueued(client, command, args);
      replies.push(reply);
      if (reply instanceof ReplyError) {
        lane.shared.undo.rollBack(savepoint);
        client.db = db;
        const cause = `command ${replies.length} (${command.name}) failed: ${reply.message}`;
        return new ReplyError(`EXECABORT Transaction rolled back because ${cause}`, reply.script);
      }
    }
    lane.shared.undo.release();
    return replies;
  }
}
