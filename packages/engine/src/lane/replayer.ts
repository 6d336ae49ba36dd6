import { NO_CONNECTION } from "../protocol/connection.js";
import { type Reply, ReplyError } from "../protocol/reply.js";
import { isKeyword } from "../text/bytes.js";
import { Client } from "./client.js";
import type { Lane } from "./lane.js";

/** Applies stored commands, without journalling them again. A MULTI that no EXEC follows has no effect. */
export class Replayer {
  private readonly client: Client;
  private lastReply: Reply = null;

  constructor(private readonly lane: Lane) {
    const send = (reply: Reply) => {
      this.lastReply = reply;
    };
    this.client = new Client(lane, 0, { ...NO_CONNECTION, send }, "replay");
  }

  /** Whether the last command belongs to a MULTI that no EXEC has closed yet. */
  get isInTransaction(): boolean {
    return this.client.isInTransaction;
  }

  /**
   * Throws if the command fails, since what Onelane stored had once succeeded. Redis logs some commands that fail, so
   * for its files there is `onFailure`, which is told of a command that ran and failed by its own fault.
   */
  apply(command: readonly string[], onFailure?: (name: string, error: ReplyError) => void): void {
    const { journal } = this.lane.shared;
    const { isRecording } = journal;
    const queue = this.client.transaction?.queue;
    journal.isRecording = false;
    this.client.isReplayingStore = onFailure === undefined;
    this.lane.execute(this.client, command[0], command.slice(1));
    journal.isRecording = isRecording;

    const reply = this.lastReply;
    if (reply instanceof ReplyError) this.fail(command[0], reply, this.lane.hasCallBegun ? onFailure : undefined);
    if (!Array.isArray(reply)) return;
    for (const [at, item] of reply.entries()) {
      if (item instanceof ReplyError) this.fail(queue?.[at]?.command.name ?? command[0], item, onFailure);
    }
  }

  /** Going on without room would lose data, and without a SELECT would put it into the wrong database. */
  private fail(name: string, error: ReplyError, onFailure?: (name: string, error: ReplyError) => void): void {
    const isFatal = onFailure === undefined || error.message.startsWith("OOM") || isKeyword(name, "select");
    if (isFatal) throw new Error(`A stored command cannot be applied: ${error.message}`);
    onFailure(name, error);
  }
}
