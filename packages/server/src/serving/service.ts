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
  /** Runs after each flush of the journal, even during a busy script, so it must not touch the keyspace. */
  publish?(): void;
  /** Services stop in reverse order, with requests paused. One may refuse by throwing, and must then keep working. */
  stop(options: StopOptions): Promise<void>;
}
