export interface StopOptions {
  /** SHUTDOWN's SAVE or NOSAVE, if either was given. */
  readonly save?: boolean;
  /** Do not wait for replicas. */
  readonly isImmediate?: boolean;
  /** Stop even if data cannot be stored. */
  readonly isForced?: boolean;
}

/** A part of the server that lives on the engine's thread, beside the engine. */
export interface Service {
  /** A few milliseconds of background work, between requests. True if there is more to do at once. */
  step?(): boolean;
  /** Runs after each handing over of the journal, also while a script is over its time. It must not touch the keyspace. */
  publish?(): void;
  /** Runs in reverse order, while no request does. It throws to refuse, and must then go on working. */
  stop(options: StopOptions): Promise<void>;
}
