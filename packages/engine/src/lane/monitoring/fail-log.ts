import type { Connection } from "../../base/protocol/connection.js";
import { type Reply, recordReply } from "../../base/protocol/reply.js";
import type { Settings } from "../../base/settings/settings.js";
import type { Logger } from "../../base/surroundings.js";
import { stringBytes } from "../../base/text/bytes.js";
import { type FailEntry, isHalfway, type Outcome, type ScriptDetails, type TransactionDetails } from "./fail-entry.js";
import { HalfwayFailures } from "./halfway.js";
import { listedText } from "./listing.js";
import { RecentEntries } from "./recent-entries.js";

const LOG_BYTES_MAX = 16 * 2 ** 20;
/** An upper estimate of what an entry takes apart from its commands, and of what a command takes apart from its text. */
const ENTRY_BYTES = 2048;
const COMMAND_BYTES = 128;
const POINTER_BYTES = 8;

interface Sender {
  readonly id: number;
  readonly connection: Connection;
  readonly name: string;
  readonly user: { readonly name: string };
}

/** What became of the writes of a transaction or script. */
export interface Writes {
  readonly kept: number;
  readonly undone: number;
}

/** A transaction or script that has failed. Its text has been cut and redacted already. */
export interface Failure {
  readonly kind: FailEntry["kind"];
  /** The database that was selected when it began. */
  readonly dbIndex: number;
  readonly writes: Writes;
  readonly error: string;
  readonly details: TransactionDetails | ScriptDetails;
}

function outcomeOf({ kept, undone }: Writes): Outcome {
  if (kept > 0) return "kept";
  return undone > 0 ? "undone" : "nothing";
}

function bytesOf(entry: FailEntry): number {
  let bytes = ENTRY_BYTES;
  for (const [, words, error] of "calls" in entry ? entry.calls : entry.commands) {
    bytes += COMMAND_BYTES + (error?.length ?? 0);
    for (const word of words) bytes += POINTER_BYTES + stringBytes(word);
  }
  return bytes;
}

/** The latest transactions in which a command failed, and scripts that failed. */
export class FailLog {
  readonly halfway: HalfwayFailures;
  private readonly entries: RecentEntries<FailEntry>;

  constructor(settings: Settings, logger: Logger) {
    this.entries = new RecentEntries(settings, "faillog-max-len", LOG_BYTES_MAX);
    this.halfway = new HalfwayFailures(logger);
  }

  get size(): number {
    return this.entries.size;
  }

  record(sender: Sender, { kind, dbIndex, writes, error, details }: Failure, nowMs: number): void {
    const entry: FailEntry = {
      id: this.entries.nextId,
      time: nowMs,
      kind,
      outcome: outcomeOf(writes),
      writes: writes.kept || writes.undone,
      error,
      "client-id": sender.id,
      "client-addr": sender.connection.address,
      "client-name": listedText(sender.name),
      user: listedText(sender.user.name),
      db: dbIndex,
      ...details,
    };
    this.entries.add(entry, bytesOf(entry));
    if (isHalfway(entry)) this.halfway.add(entry);
  }

  /** Returns up to `count` entries, starting with the newest. */
  latest(count: number): Reply[] {
    return this.entries.latest(count).map(recordReply);
  }

  clear(): void {
    this.entries.clear();
    this.halfway.clear();
  }
}
