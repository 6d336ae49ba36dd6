import { NO_CONNECTION } from "../../base/protocol/connection.js";
import { type Reply, ReplyError } from "../../base/protocol/reply.js";
import { isKeyword } from "../../base/text/bytes.js";
import { Client } from "./client.js";
import type { Lane } from "./lane.js";

/**
 * Applies stored commands, without journalling them again. A transaction's commands take effect one by one, since
 * queueing them could need more memory than the original did. If the input ends inside one, discard the data.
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
   * Throws if the command fails, since Onelane stores only commands that succeeded. Redis also logs some that fail, so
   * pass `onFailure` for its files. It is then called, in place of throwing, for a command that ran and failed.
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
    this.lastReply = null; // The reply may be a large value that the command has just removed.
    if (reply instanceof ReplyError) this.fail(name, reply, this.lane.hasCallBegun ? onFailure : undefined);
  }

  /** Two failures are always fatal: skipping an OOM would lose data, and skipping a SELECT would misplace it. */
  private fail(name: string, error: ReplyError, onFailure?: (name: string, error: ReplyError) => void): void {
    const isFatal = onFailure === undefined || error.message.startsWith("OOM") || isKeyword(name, "select");
    if (isFatal) throw new Error(`A stored command cannot be applied: ${error.message}`);
    onFailure(name, error);
  }
}
