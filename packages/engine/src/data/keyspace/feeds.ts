import { type Follower, KeyFeed } from "./feed.js";
import type { ReadonlyKeyTable } from "./key-table.js";
import type { SharedState } from "./shared-state.js";

/** What a mark takes besides the name of its key. */
const MARK_BYTES = 64;

export class Feeds {
  /** The database checks this before it marks a key, so an engine without followers does no more than that. */
  isFollowed = false;
  private all: readonly KeyFeed[] = [];

  constructor(private readonly db: { readonly table: ReadonlyKeyTable; readonly shared: SharedState }) {}

  /**
   * Gives the follower the keys that start with any of the prefixes: first those that exist, then each that changes.
   * The lane does so in slices between requests, and `KeyFeed.catchUp` all at once. A rollback undoes this call.
   */
  follow(prefixes: readonly string[], follower: Follower): KeyFeed {
    const feed = new KeyFeed(this.db, prefixes, follower);
    this.change([...this.all, feed]);
    return feed;
  }

  /** Stops a feed. Do not clear the follower, since a rollback resumes the feed from where it stopped. */
  unfollow(feed: KeyFeed): void {
    this.change(this.all.filter((other) => other !== feed));
  }

  /** Call this when the key is about to change. */
  mark(key: string): void {
    const { undo } = this.db.shared;
    for (const feed of this.all) {
      if (!feed.covers(key)) continue;
      // A follower may catch up in the middle of work that is then undone, and must hear of the undoing too.
      if (undo.isActive) {
        const stamp = feed.stampOf(key);
        undo.push(() => this.markIn(feed, key, stamp));
      }
      this.markIn(feed, key);
    }
  }

  /** Call this when the database's whole table has been replaced. */
  markAll(): void {
    const { undo } = this.db.shared;
    for (const feed of this.all) {
      if (undo.isActive) undo.push(() => this.restart(feed));
      this.restart(feed);
    }
  }

  /** Has the follower forget every key, and read them all again. */
  restart(feed: KeyFeed): void {
    feed.markAll();
    this.count(Infinity);
  }

  deliverMarked(): void {
    for (const feed of this.all) feed.deliverMarked();
  }

  /** Gives followers the keys that were in the table already. Returns false if the time ran out first. */
  readRows(hasTime: () => boolean): boolean {
    for (const feed of this.all) while (feed.readNextRow()) if (!hasTime()) return false;
    return true;
  }

  private change(feeds: readonly KeyFeed[]): void {
    const before = this.all;
    const { shared } = this.db;
    if (shared.undo.isActive) shared.undo.push(() => this.set(before));
    this.set(feeds);
  }

  private set(feeds: readonly KeyFeed[]): void {
    this.all = feeds;
    this.isFollowed = feeds.length > 0;
    this.db.shared.hasKeysToFeed = true;
  }

  private markIn(feed: KeyFeed, key: string, stamp?: number): void {
    feed.mark(key, stamp);
    this.count(MARK_BYTES + key.length);
  }

  private count(markedBytes: number): void {
    this.db.shared.markedBytes += markedBytes;
    this.db.shared.hasKeysToFeed = true;
  }
}
