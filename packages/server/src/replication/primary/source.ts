import type { JournalBatch } from "@onelane/engine/internal";
import type { ServiceContext } from "../../engine/service.js";
import type { History } from "../history.js";
import { encodeCommand, secondsSince } from "../wire.js";
import type { Followers } from "./followers.js";

const MESSAGE_OVERHEAD_BYTES = 256;

/** Makes a primary's stream, from its journal and its clients' messages. */
export class Source {
  /** The offset after the last write or message. Pings do not count, since nobody waits for those. */
  writtenOffset: number;

  private readonly unsubscribe: () => void;
  private askedOffset = -1;
  private pingedAtMs = performance.now();
  private followedAtMs = performance.now();

  /** Not while a request has written. */
  constructor(
    private readonly context: ServiceContext,
    private readonly history: History,
    private readonly followers: Followers,
  ) {
    const { lane, feed } = context;
    this.unsubscribe = feed.subscribe((batch, position) => this.addBatch(batch, position));
    this.writtenOffset = history.offset;
    followers.heldPosition = feed.holdsReplies ? feed.position : 0;
    lane.shared.journal.forgetDatabase();
    lane.pubsub.relay = (name, args) => this.relay(name, args);
  }

  get secondsUnfollowed(): number {
    return secondsSince(this.followedAtMs);
  }

  /** Has the replicas say at once how far they are, unless they have been asked since the last write. */
  askForOffsets(): void {
    if (this.askedOffset === this.writtenOffset) return;
    this.askedOffset = this.writtenOffset;
    this.followers.append(encodeCommand("REPLCONF", ["GETACK", "*"]));
  }

  /** Once a second. */
  sweep(): void {
    if (this.followers.all.length > 0) this.followedAtMs = performance.now();
    else this.pingedAtMs = performance.now();
    if (secondsSince(this.pingedAtMs) < this.context.lane.settings.values["repl-ping-replica-period"]) return;
    this.pingedAtMs = performance.now();
    this.followers.append(encodeCommand("PING"));
  }

  close(): void {
    this.unsubscribe();
    this.context.lane.pubsub.relay = undefined;
  }

  private addBatch({ chunks }: JournalBatch, position: number): void {
    if (this.context.feed.holdsReplies) this.followers.heldPosition = position;
    for (const chunk of chunks.slice(1)) this.add(chunk);
  }

  private add(bytes: Uint8Array): void {
    this.followers.append(bytes);
    this.writtenOffset = this.history.offset;
  }

  /** A message follows the unit that it was published in, and goes nowhere if that rolls back. */
  private relay(name: string, args: readonly string[]): void {
    const { lane, feed } = this.context;
    lane.memory.reserveScratch(args.reduce((total, arg) => total + arg.length, MESSAGE_OVERHEAD_BYTES));
    lane.shared.undo.whenCommitted(() =>
      lane.afterReply(() => {
        feed.flush();
        // The same transaction may have made this node a replica.
        if (!lane.conditions.isReplica) this.add(encodeCommand(name, args));
      }),
    );
  }
}
