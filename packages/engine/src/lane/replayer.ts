import { NO_CONNECTION } from "../protocol/connection.js";
import { type Reply, ReplyError } from "../protocol/reply.js";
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

  /** Throws if the command fails, since what was stored had once succeeded. */
  apply(command: readonly string[]): void {
    const { journal } = this.lane.shared;
    const { isRecording } = journal;
    journal.isRecording = false;
    this.lane.execute(this.client, command[0], command.slice(1));
    journal.isRecording = isRecording;

    const reply = this.lastReply;
    const error = Array.isArray(reply) ? reply.find((item) => item instanceof ReplyError) : reply;
    if (error instanceof ReplyError) throw new Error(`A stored command cannot be applied: ${error.message}`);
  }
}
