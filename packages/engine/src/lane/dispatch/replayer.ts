import { NO_CONNECTION } from "../../base/protocol/connection.js";
import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { isKeyword } from "../../base/text/bytes.js";
import { Client } from "./client.js";
import type { Lane } from "./lane.js";

/**
 * Applies stored commands, without journalling them again. Those of a transaction take effect as they come, since a
 * queue could need more room than the work did. So a caller whose commands end inside one must throw the data away.
 */
export class Replayer {
  private readonly client: Client;
  private lastReply: Reply = null;

  constructor(private readonly lane: Lane) {
    const send = (reply: Reply) => {
      this.lastReply = reply;
    };
    this.client = new Client(lane, 0, { ...NO_CONNECTION, send }, "replay");
  }

  /**
   * Throws if the command fails, since what Onelane stored had once succeeded. Redis logs some commands that fail, so
   * for its files there is `onFailure`, which is told of a command that ran and failed by its own fault.
   */
  apply(command: readonly string[], onFailure?: (name: string, error: ReplyError) => void): void {
    const [name] = command;
    if (command.length === 1 && (isKeyword(name, "multi") || isKeyword(name, "exec"))) return;
    const { journal } = this.lane.shared;
    const { isRecording } = journal;
    journal.isRecording = false;
    this.client.isReplayingStore = onFailure === undefined;
    this.lane.execute(this.client, name, command.slice(1));
    journal.isRecording = isRecording;

    const reply = this.lastReply;
    this.lastReply = null; // It may be a large value that the command has just removed.
    if (reply instanceof ReplyError) this.fail(name, reply, this.lane.hasCallBegun ? onFailure : undefined);
  }

  /** Going on without room would lose data, and without a SELECT would put it into the wrong database. */
  private fail(name: string, error: ReplyError, onFailure?: (name: string, error: ReplyError) => void): void {
    const isFatal = onFailure === undefined || error.message.startsWith("OOM") || isKeyword(name, "select");
    if (isFatal) throw new Error(`A stored command cannot be applied: ${error.message}`);
    onFailure(name, error);
  }
}
