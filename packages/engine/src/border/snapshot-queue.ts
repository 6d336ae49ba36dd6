import type { RdbVersion } from "../data/codec/format.js";
import { type Backpressure, type Snapshot, startSnapshot } from "../data/rdb/snapshot.js";
import type { Lane } from "../lane/dispatch/lane.js";

/**
 * Starts a snapshot of the data as it is now. Take its chunks outside requests, and let the event loop turn between
 * them. The snapshot is cancelled when the job ends or starts another.
 *
 * A snapshot keeps the old values of keys that change, which could double the memory, so writers that outrun it are
 * slowed down. They never wait for a "peer", since a peer that stopped reading would then stop all writes.
 */
export type StartSnapshot = (
  rdbVersion: RdbVersion,
  destination?: "disk" | "peer",
) => Pick<Snapshot, "next" | "version">;

/** The keyspace can be walked by one snapshot at a time, so compactions, dumps and replicas take turns. */
export class SnapshotQueue {
  isBusy = false;
  private readonly waiting: (() => Promise<void>)[] = [];

  constructor(private readonly lane: Lane) {}

  /** Whether a job is waiting for the present turn to end. */
  get isAwaited(): boolean {
    return this.waiting.length > 0;
  }

  /** Queues a job. If no other is ahead of it, it starts now, or as soon as the current request ends. */
  run<T>(job: (start: StartSnapshot) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.waiting.push(() => this.takeTurn(job).then(resolve, reject));
      if (this.isBusy) return;
      this.isBusy = true;
      if (this.lane.current === undefined || this.lane.life.state === "broken") void this.work();
      else this.lane.afterReply(() => void this.work());
    });
  }

  private async work(): Promise<void> {
    for (let turn = this.waiting.shift(); turn !== undefined; turn = this.waiting.shift()) await turn();
    this.isBusy = false;
    this.lane.host.wake?.();
  }

  private backpressure(): Backpressure {
    const { memory, pauses, host } = this.lane;
    return {
      bytesMax: memory.savedBytesMax,
      setHeld(isHeld) {
        if (isHeld) pauses.begin("snapshot", "writes");
        else pauses.end("snapshot");
        host.wake?.();
      },
    };
  }

  private async takeTurn<T>(job: (start: StartSnapshot) => Promise<T>): Promise<T> {
    let snapshot: Snapshot | undefined;
    try {
      return await job((rdbVersion, destination = "disk") => {
        if (this.lane.life.state === "broken") throw new Error("The data is not whole, so it must not be saved");
        // Only a server holds writers back. An embedded engine's caller may be synchronous, and so cannot wait.
        const holdsWriters = destination === "disk" && this.lane.host.isServer;
        snapshot?.cancel();
        snapshot = startSnapshot(this.lane, {
          rdbVersion,
          backpressure: holdsWriters ? this.backpressure() : undefined,
        });
        return snapshot;
      });
    } finally {
      snapshot?.cancel();
    }
  }
}
