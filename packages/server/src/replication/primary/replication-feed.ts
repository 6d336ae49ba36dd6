import type { EngineCore, JournalBatch } from "@onelane/engine/border";
import { type Needs, needsOfEffect, SKIPPABLE_NEEDS } from "../needs.js";
import type { ReplicationState } from "../state.js";
import { encodeCommand, secondsSince } from "../wire.js";
import type { Replicas } from "./replicas.js";

/** Makes a primary's stream, from its journal and its clients' messages. */
export class ReplicationFeed {
  /** The offset after the last write or message. Pings do not count, since nobody waits for those. */
  writtenOffset: number;
  readonly close: () => void;

  private askedOffset = -1;
  private pingedAtMs = performance.now();
  private followedAtMs = performance.now();

  /** Call it between requests, or from one that has not written: the stream must start between two units. */
  constructor(
    private readonly engine: EngineCore,
    private readonly history: ReplicationState,
    private readonly replicas: Replicas,
  ) {
    this.close = engine.journal.subscribe({
      batch: (batch, position, needs) => this.addBatch(batch, position, needs),
      needsOf: needsOfEffect,
      transactionOnlyNeeds: SKIPPABLE_NEEDS,
      // A primary's data is replaced only by a reload, which leaves it as its replicas have it.
      replaced() {},
      // The transaction that published the message may have made this node a replica.
      message: (name, args) => engine.life.isReplica || this.add(encodeCommand(name, args)),
    });
    this.writtenOffset = history.offset;
    replicas.heldPosition = engine.journal.holdsReplies ? engine.journal.position : 0;
    engine.journal.forgetDatabase();
  }

  get secondsUnfollowed(): number {
    return secondsSince(this.followedAtMs);
  }

  /** Asks the replicas to report their offsets now, unless they have been asked since the last write. */
  askForOffsets(): void {
    if (this.askedOffset === this.writtenOffset) return;
    this.askedOffset = this.writtenOffset;
    this.replicas.append(encodeCommand("REPLCONF", ["GETACK", "*"]));
  }

  /** Call it once a second. */
  sweep(mayPing: boolean): void {
    if (this.replicas.all.length > 0) this.followedAtMs = performance.now();
    else this.pingedAtMs = performance.now();
    if (!mayPing || secondsSince(this.pingedAtMs) < this.engine.settings.values["repl-ping-replica-period"]) return;
    this.pingedAtMs = performance.now();
    this.replicas.append(encodeCommand("PING"));
  }

  private addBatch({ chunks }: JournalBatch, position: number, needs: Needs): void {
    if (this.engine.journal.holdsReplies) this.replicas.heldPosition = position;
    for (const chunk of chunks.slice(1)) this.add(chunk, needs);
  }

  private add(bytes: Uint8Array, needs: Needs = 0): void {
    this.replicas.append(bytes, needs);
    this.writtenOffset = this.history.offset;
  }
}
