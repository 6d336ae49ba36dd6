import { ReplyError } from "../../../base/protocol/reply.js";
import { ABSENT, Dict } from "../../../base/structures/dict.js";
import { NamedDeadlines } from "../../../base/structures/named-deadlines.js";
import type { Database } from "../../../data/keyspace/database.js";
import type { Follower, KeyFeed } from "../../../data/keyspace/feed.js";
import type { Value } from "../../../data/keyspace/value.js";
import type { Lane } from "../../../lane/dispatch/lane.js";
import { Budget } from "../budget.js";
import { type Document, documentOf, nextFieldExpiryMs } from "../documents/document.js";
import type { Schema } from "../schema/schema.js";
import { Account, OUT_OF_ROOM } from "./account.js";
import { filterOf } from "./admission.js";
import { Contents } from "./contents.js";
import { Misfits } from "./misfits.js";

const DEADLINE_BYTES = 64;
/** An index that did not fit is tried again once this much of the memory then in use is free, or after a pause. */
const RETRY_SHARE = 0.9;
const RETRY_MS = 5000;

const NO_ROOM = new ReplyError(
  "OOM The index does not fit in memory. Delete keys, drop an index or raise the heap limit",
);

/**
 * One index, kept up to date by the feed of its keys. It has nothing to undo: after a rollback, the feed hands it the
 * changed keys again.
 */
export class SearchIndex implements Follower {
  contents: Contents;
  readonly feed: KeyFeed;
  readonly misfits = new Misfits();
  /** How many queries it has answered in each dialect, from 1 on. */
  readonly uses = [0, 0, 0, 0];
  /** Set while the index is empty because it did not fit. */
  shortage: { readonly usedBytes: number; readonly atMs: number } | undefined;
  private readonly db: Database;
  private readonly admits: (document: Document, budget: Budget) => boolean;
  private readonly indexingBudget: Budget;
  private skipsOldKeys = false;
  /** When each document, or the next of its fields, expires. Keys are deleted later than that, on a replica much later. */
  private deadlines = new NamedDeadlines();
  /** The stamps of the keys that have been indexed without something that has expired but is still stored. */
  private veiled = new Dict<number>();
  /** What expired before this time is left out of the index. */
  private nowMs = -Infinity;

  /** Throws a ReplyError if the schema's FILTER is unsound. A rollback stops the feed that it starts. */
  constructor(
    readonly schema: Schema,
    private readonly lane: Lane,
  ) {
    this.db = lane.keyspace.databases[0];
    this.admits = filterOf(schema);
    this.contents = this.emptyContents();
    const reserve = (bytes: number) => {
      if (!this.hasRoomFor(bytes)) throw OUT_OF_ROOM;
    };
    // Whether a key is indexed must not depend on how fast this machine is.
    this.indexingBudget = new Budget({ clock: { monotonicMs: () => 0 }, reserve }, Infinity);
    this.feed = this.db.feeds.follow(schema.prefixes, this);
  }

  get bytes(): number {
    return this.contents.account.bytes + DEADLINE_BYTES * (this.deadlines.size + this.veiled.size);
  }

  /** Call it at once for an index that a client has made. One that is being loaded can wait until all keys are in. */
  begin(skipsOldKeys: boolean): void {
    this.skipsOldKeys = skipsOldKeys;
    this.feed.begin();
  }

  /** Starts again on an index that did not fit, if it might now. */
  retryIfDue(): void {
    const { shortage, lane } = this;
    if (shortage === undefined) return;
    const isDue = lane.host.clock.monotonicMs() > shortage.atMs + RETRY_MS;
    if (isDue || lane.memory.usedBytes < RETRY_SHARE * shortage.usedBytes) this.db.feeds.restart(this.feed);
  }

  /** Brings the index level with the keys and the clock. Returns false if that would take reading more keys than this. */
  refresh(keysMax: number): boolean {
    if (this.feed.unreadCount > keysMax) return false;
    this.feed.catchUp();
    return this.followClock(keysMax);
  }

  /** Throws if the index did not fit in memory, since no answer from it would be whole. */
  completeContents(): Contents {
    if (this.shortage !== undefined) throw NO_ROOM;
    return this.contents;
  }

  /** Reads an indexed document. It counts as no use of the key. */
  documentOf(id: number, budget: Budget): Document {
    const { table } = this.db;
    const key = this.contents.documents.keyOf(id);
    return documentOf(key, table.valueAt(table.find(key)), this.schema.isOnJson, this.nowMs, budget) as Document;
  }

  clear(): void {
    this.contents = this.emptyContents();
    this.deadlines = new NamedDeadlines();
    this.veiled = new Dict();
    this.shortage = undefined;
    this.skipsOldKeys = false;
  }

  update(key: string, value: Value | undefined, stamp: number): void {
    if (this.shortage !== undefined) return;
    try {
      this.forget(key);
      if (value !== undefined && !(this.skipsOldKeys && stamp < 0)) this.learn(key, value, stamp);
    } catch (error) {
      if (error !== OUT_OF_ROOM) throw error;
      this.clear();
      this.shortage = { usedBytes: this.lane.memory.usedBytes, atMs: this.lane.host.clock.monotonicMs() };
    }
  }

  stampOf(key: string): number | undefined {
    const { documents } = this.contents;
    const id = documents.idOf(key);
    return id === undefined ? undefined : documents.stamps.get(id);
  }

  private forget(key: string): void {
    const id = this.contents.documents.idOf(key);
    if (id !== undefined) this.contents.remove(id);
    if (this.deadlines.size > 0) this.deadlines.set(key, undefined);
    const row = this.veiled.size > 0 ? this.veiled.find(key) : ABSENT;
    if (row !== ABSENT) this.veiled.removeAt(row);
  }

  private learn(key: string, value: Value, stamp: number): void {
    if (typeof value === "string") return;
    const { nowMs, indexingBudget } = this;
    const { table } = this.db;
    const expiryMs = Number((table.expiringCount > 0 ? table.expiryAt(table.find(key)) : undefined) ?? Infinity);
    if (Math.min(expiryMs, value.nextExpiryMs ?? Infinity) < nowMs) this.veiled.append(key, stamp);
    const document = documentOf(key, value, this.schema.isOnJson, nowMs, indexingBudget);
    if (document === undefined || expiryMs < nowMs) return;
    const deadlineMs = Math.min(expiryMs, nextFieldExpiryMs(value, nowMs));
    if (deadlineMs !== Infinity) this.deadlines.set(key, deadlineMs);
    const misfit = this.admits(document, indexingBudget) ? this.contents.add(document, stamp) : undefined;
    if (misfit !== undefined) this.misfits.record(key, misfit);
  }

  /** Reads again each key that looks different now. A test's clock, or the system's, can go back too. */
  private followClock(keysMax: number): boolean {
    const { shared } = this.db;
    const beforeMs = this.nowMs;
    this.nowMs = shared.expiryMode === "ignore" ? -Infinity : shared.nowMs;
    if (this.nowMs < beforeMs) {
      const { veiled } = this;
      this.veiled = new Dict();
      for (let row = 0; row < veiled.size; row++) this.reread(veiled.keyAt(row), veiled.valueAt(row));
    }
    for (let count = 0; this.deadlines.earliestMs < this.nowMs; count++) {
      if (count === keysMax) return false;
      const key = this.deadlines.earliestName;
      this.reread(key, this.stampOf(key) ?? 0);
    }
    return true;
  }

  private reread(key: string, stamp: number): void {
    const { table } = this.db;
    this.update(key, table.valueAt(table.find(key)), stamp);
  }

  private emptyContents(): Contents {
    return new Contents(this.schema, new Account((bytes) => this.hasRoomFor(bytes)));
  }

  /** Writes are refused before an index is, so only an index on keys that exist can come to this limit. */
  private hasRoomFor(bytes: number): boolean {
    const { memory } = this.lane;
    return memory.usedBytes < memory.policy.bytesFor("live") && memory.admitsScratch(bytes);
  }
}
