import type { JournalBatch, NeedsOf, Replacement } from "../data/keyspace/journal.js";
import type { Lane } from "../lane/dispatch/lane.js";

const MESSAGE_OVERHEAD_BYTES = 256;

export interface JournalListener {
  /** `position` is the feed's at the end of the batch. Listeners share the chunks, so none may change or transfer them. */
  batch(batch: JournalBatch, position: number, needs: number): void;
  /** Sees each command as it is recorded. The answers for a batch, joined, are its `needs`. One listener may have this. */
  readonly needsOf?: NeedsOf;
  /** The bits from `needsOf` that count only in a unit of several commands. */
  readonly transactionOnlyNeeds?: number;
  /** All the data has been replaced. Every listener must say what that means for what it has been given so far. */
  replaced(cause: Replacement): void;
  /** A client's PUBLISH, after the unit that it was part of. Messages are not data, so batches do not hold them. */
  message?(name: string, args: readonly string[]): void;
}

/** Hands the journal's finished units to the log and the replicas. The lane records only while someone listens. */
export class JournalFeed {
  private handedBytes = 0;
  private isHolding = false;
  private listeners: readonly JournalListener[] = [];

  constructor(private readonly lane: Lane) {
    lane.shared.journal.onReplaced = (cause) => {
      this.flush();
      for (const listener of this.listeners) listener.replaced(cause);
    };
  }

  /** The bytes handed over since the engine was made. */
  get position(): number {
    return this.handedBytes;
  }

  /** Whether `flush` has anything to hand over. */
  get hasBatch(): boolean {
    return this.lane.shared.journal.hasFinishedUnits;
  }

  get holdsReplies(): boolean {
    return this.isHolding;
  }

  /** The position that must be stored before a reply that is made now may be sent, or 0 if it need not wait. */
  get positionForReply(): number {
    if (!this.isHolding || this.lane.scriptRunner.busyError !== undefined) return 0;
    const { journal, undo } = this.lane.shared;
    return this.handedBytes + journal.batchBytes(!undo.isActive);
  }

  /** Whoever turns this on must tell the host how far the journal has been stored. */
  holdReplies(isOn: boolean): void {
    this.isHolding = isOn;
  }

  /** Call it between requests. The listener gets every unit from here on. Returns the way to stop. */
  subscribe(listener: JournalListener): () => void {
    this.setListeners([...this.listeners, listener]);
    return () => this.setListeners(this.listeners.filter((other) => other !== listener));
  }

  flush(): void {
    const { journal } = this.lane.shared;
    const needs = journal.batchNeeds;
    const batch = journal.take();
    if (batch === undefined) return;
    for (const chunk of batch.chunks) this.handedBytes += chunk.length;
    for (const listener of this.listeners) listener.batch(batch, this.handedBytes, needs);
  }

  /** Makes the next command name its database, for a reader that starts here and skips the batches' openings. */
  forgetDatabase(): void {
    this.flush();
    this.lane.shared.journal.forgetDatabase();
  }

  private setListeners(listeners: readonly JournalListener[]): void {
    this.flush();
    this.listeners = listeners;
    const { journal } = this.lane.shared;
    const judge = listeners.find(({ needsOf }) => needsOf);
    journal.isRecording = listeners.length > 0;
    journal.needsOf = judge?.needsOf;
    journal.transactionOnlyNeeds = judge?.transactionOnlyNeeds ?? 0;
    this.lane.pubsub.relay = listeners.some(({ message }) => message) ? this.relay : undefined;
  }

  /** A message goes nowhere if the work that published it rolls back. */
  private readonly relay = (name: string, args: readonly string[]): void => {
    const { lane } = this;
    lane.memory.reserveScratch(args.reduce((total, arg) => total + arg.length, MESSAGE_OVERHEAD_BYTES));
    lane.shared.undo.whenCommitted(() =>
      lane.afterReply(() => {
        this.flush();
        for (const listener of this.listeners) listener.message?.(name, args);
      }),
    );
  };
}
