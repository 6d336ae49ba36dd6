import type { JournalBatch, Lane } from "@onelane/engine/internal";

/** `position` is the feed's position at the end of the batch. Listeners share the chunks, so none may change or transfer them. */
export type JournalListener = (batch: JournalBatch, position: number) => void;

/** Hands the journal's finished units to the persister and the replicas. The lane records only while someone listens. */
export class JournalFeed {
  /** The bytes handed over since this process started. */
  position = 0;
  /** Whether replies wait at the `ReplyGate`. Whoever sets this must move that gate. */
  holdsReplies = false;

  private readonly listeners = new Set<JournalListener>();

  constructor(private readonly lane: Lane) {}

  /** The position that covers all the work that a reply made now could reveal, or 0 if it need not wait. */
  get positionForReply(): number {
    if (!this.holdsReplies || this.lane.conditions.busyError !== undefined) return 0;
    const { journal, undo } = this.lane.shared;
    return this.position + journal.batchBytes(!undo.isActive);
  }

  /** Call it between requests. The listener gets every unit from here on. Returns the way to stop. */
  subscribe(listener: JournalListener): () => void {
    const { journal } = this.lane.shared;
    this.flush();
    this.listeners.add(listener);
    journal.isRecording = true;
    return () => {
      this.flush();
      this.listeners.delete(listener);
      journal.isRecording = this.listeners.size > 0;
    };
  }

  flush(): void {
    const batch = this.lane.shared.journal.take();
    if (batch === undefined) return;
    for (const chunk of batch.chunks) this.position += chunk.length;
    for (const listener of this.listeners) listener(batch, this.position);
  }
}
