import { type Lane, type RdbVersion, type Snapshot, startSnapshot } from "@onelane/engine/internal";

/**
 * Starts the turn's snapshot, of the data as it is at this call. Take its chunks from promises or messages, never from
 * inside a request, and let the event loop turn between them. It is cancelled when the turn ends.
 */
export type StartSnapshot = (rdbVersion: RdbVersion) => Pick<Snapshot, "next">;

/** The keyspace can be walked by one snapshot at a time, so compactions, dumps and replicas take turns. */
export class SnapshotQueue {
  /** Whether the data is half replaced, and so must not be saved. */
  isReplacing = false;
  /** Told just before the data is replaced by something that the journal does not hold. */
  readonly replacementListeners: (() => void)[] = [];

  private readonly waiting: (() => Promise<void>)[] = [];
  private isTaken = false;

  constructor(
    private readonly lane: Lane,
    private readonly wake: () => void,
  ) {}

  get isBusy(): boolean {
    return this.isTaken;
  }

  /** Whether a job is waiting for the present turn to end. */
  get isAwaited(): boolean {
    return this.waiting.length > 0;
  }

  /** Gives the job a turn. If none is before it, that starts now, or as soon as the current request ends. */
  run<T>(job: (start: StartSnapshot) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.waiting.push(() => this.takeTurn(job).then(resolve, reject));
      if (this.isTaken) return;
      this.isTaken = true;
      if (this.lane.current === undefined) void this.work();
      else this.lane.afterReply(() => void this.work());
    });
  }

  /**
   * Lets `load` replace the whole data set, as a replica's full sync does. The store keeps the old data until a
   * snapshot of whatever `load` leaves, even by failing, takes its place in one step.
   */
  replaceData(load: () => Promise<void>): Promise<void> {
    return this.run(async () => {
      this.isReplacing = true;
      try {
        for (const listener of this.replacementListeners) listener();
        await load();
      } finally {
        this.isReplacing = false;
      }
    });
  }

  private async work(): Promise<void> {
    for (let turn = this.waiting.shift(); turn !== undefined; turn = this.waiting.shift()) await turn();
    this.isTaken = false;
    this.wake();
  }

  private async takeTurn<T>(job: (start: StartSnapshot) => Promise<T>): Promise<T> {
    let snapshot: Snapshot | undefined;
    try {
      return await job((rdbVersion) => {
        // Between turns of the event loop, only a script that was abandoned can still be current.
        if (this.lane.current !== undefined) throw new Error("The data holds half of a script's writes");
        snapshot = startSnapshot(this.lane, { rdbVersion });
        return snapshot;
      });
    } finally {
      snapshot?.cancel();
    }
  }
}
