export type Awaitable<T> = T | Promise<T>;

/** A piece of the log or of a snapshot, of 1 byte to 256 KiB. A store hands back all four fields as it got them. */
export interface StoredRecord {
  /** How many bytes of the log, or of its snapshot, come before this record. */
  readonly position: number;
  readonly timeMs: number;
  /** An unsigned 32-bit integer. The reader verifies it, so a store need not. */
  readonly checksum: number;
  readonly data: Uint8Array;
}

/** Every field is 0 in a new store. */
export interface SnapshotInfo {
  /** The snapshot holds the effect of the log before this position. */
  readonly position: number;
  readonly timeMs: number;
  /** The total length of its records. */
  readonly bytes: number;
  readonly unpackedBytes: number;
}

export interface StoreContents {
  readonly snapshot: SnapshotInfo;
  /** Where the last log record ends, or the snapshot's position if that is later. */
  readonly end: number;
}

/**
 * Keeps one snapshot and the log that follows it. Any method may return a promise, and may throw.
 * One `append`, one `sync` and one of the draft methods can be under way at the same time.
 */
export interface Store {
  /** Names the store in messages, so it holds no secret. */
  readonly name: string;
  describe(): Awaitable<StoreContents>;
  /** The log records with `from <= position < to`, in order. */
  readLog(from: number, to: number): Awaitable<StoredRecord[]>;
  /** The snapshot's records with `from <= position < to`, in order. */
  readSnapshot(from: number, to: number): Awaitable<StoredRecord[]>;
  /**
   * Adds all the records or none, so that they outlive this process. A failed call is repeated with the same
   * records and perhaps more: skip those that are stored already.
   */
  append(records: readonly StoredRecord[]): Awaitable<void>;
  /**
   * Makes every finished `append` outlive a power failure. With `mayBlock`, later appends gain nothing by starting
   * sooner, so the store may hold up the thread if that is quicker.
   */
  sync(options?: { readonly mayBlock: boolean }): Awaitable<void>;
  /** Forgets the draft, which is the next snapshot while it is being written. */
  clearDraft(): Awaitable<void>;
  writeDraft(record: StoredRecord): Awaitable<void>;
  /**
   * Makes the draft the snapshot, atomically and durably, then drops the old one and the log before `info.position`.
   * That position is never inside a record, but may be past the end of the log.
   */
  commitDraft(info: SnapshotInfo): Awaitable<void>;
  /** The size of the largest draft that would fit now, for a store that can tell. No larger one is begun. */
  roomBytes?(): number;
  close(): Awaitable<void>;
}

export interface OpenOptions {
  /** A reader sees the store as it was when opened, even while its owner writes. Otherwise there is one owner. */
  readonly readOnly: boolean;
  /** Where the owner listens for clients, so that a second one can be told whom it has met. */
  readonly address?: string;
}

/** What a store module exports by default. */
export type StoreOpener = (options: OpenOptions) => Awaitable<Store>;

export const NO_SNAPSHOT: SnapshotInfo = { position: 0, timeMs: 0, bytes: 0, unpackedBytes: 0 };
