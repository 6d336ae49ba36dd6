import type { Lane } from "@onelane/engine/internal";
import type { Wiring } from "../channel/wiring.js";
import type { Connections } from "./connections.js";
import type { JournalFeed } from "./journal-feed.js";
import type { SnapshotQueue } from "./snapshot-queue.js";

export interface StopOptions {
  /** SHUTDOWN's SAVE or NOSAVE, if either was given. */
  readonly save?: boolean;
  /** Do not wait for replicas. */
  readonly isImmediate?: boolean;
  /** Stop even if data cannot be stored. */
  readonly isForced?: boolean;
}

/** What a service is built on. */
export interface ServiceContext {
  readonly lane: Lane;
  readonly feed: JournalFeed;
  readonly connections: Connections;
  readonly snapshots: SnapshotQueue;
  readonly wiring: Wiring;
  /** Asks for a pass of the loop. Call it after touching the lane from a timer, message or promise. */
  wake(): void;
}

/** A part of the server that lives on the engine's thread, beside the lane. */
export interface Service {
  /** Runs in order, while clients get LOADING. */
  start?(): Promise<void>;
  /** A few milliseconds of background work, between requests. True if there is more to do at once. */
  step?(): boolean;
  /** Runs after each handing over of the journal, also while a script is over its time. It must not touch the keyspace. */
  publish?(): void;
  /** Runs in reverse order, while no request does. It throws to refuse, and must then go on working. */
  stop?(options: StopOptions): Promise<void>;
}
