import type { SettingValues } from "../../base/settings/table.js";
import { ABSENT } from "../../base/structures/dict.js";
import type { Database } from "../../data/keyspace/database.js";
import type { ReadonlyKeyTable } from "../../data/keyspace/key-table.js";
import type { Keyspace } from "../../data/keyspace/keyspace.js";

const POOL_SIZE = 16;
/** More samples than this cost time and choose no better. */
const SAMPLES_MAX = 64;

interface Victim {
  readonly db: Database;
  readonly row: number;
}

interface Candidate {
  readonly db: Database;
  readonly key: string;
  readonly stamp: number;
}

/** Chooses keys to evict, by `maxmemory-policy`. */
export class Victims {
  /** The best of earlier samples, best last. Remembering them brings sampling close to exact LRU or LFU. */
  private readonly pool: Candidate[] = [];

  constructor(
    private readonly keyspace: Keyspace,
    private readonly settings: Readonly<SettingValues>,
  ) {}

  /** The number of keys that the policy allows to be evicted. */
  get count(): number {
    if (this.settings["maxmemory-policy"] === "noeviction") return 0;
    let count = 0;
    for (const { table } of this.keyspace.databases) count += this.countIn(table);
    return count;
  }

  next(): Victim | undefined {
    const { count } = this;
    if (count === 0) return undefined;
    const policy = this.settings["maxmemory-policy"];
    if (policy === "volatile-ttl") return this.nearestExpiry();
    if (policy === "volatile-random" || policy === "allkeys-random") return this.sample(count);
    for (;;) {
      for (let left = Math.min(this.settings["maxmemory-samples"], SAMPLES_MAX); left > 0; left--) {
        this.consider(this.sample(count));
      }
      const victim = this.takeBest();
      if (victim !== undefined) return victim;
    }
  }

  private get needsExpiry(): boolean {
    return this.settings["maxmemory-policy"].startsWith("volatile");
  }

  private countIn(table: ReadonlyKeyTable): number {
    return this.needsExpiry ? table.expiringCount : table.size;
  }

  /** Picks a random evictable key. Each is equally likely, whichever database holds it. */
  private sample(count: number): Victim {
    const { databases, shared } = this.keyspace;
    let nth = shared.randomBelow(count);
    let index = 0;
    while (nth >= this.countIn(databases[index].table)) nth -= this.countIn(databases[index++].table);
    const db = databases[index];
    return { db, row: this.needsExpiry ? db.table.expiringRow(nth) : nth };
  }

  private nearestExpiry(): Victim {
    const db = this.keyspace.databases.reduce((a, b) => (b.table.earliestExpiryMs < a.table.earliestExpiryMs ? b : a));
    return { db, row: db.table.expiringRow(0) };
  }

  private staleness(stamp: number): number {
    const { access } = this.keyspace.shared;
    return access.countsFrequency ? -access.frequency(stamp) : access.idleMs(stamp);
  }

  private consider({ db, row }: Victim): void {
    const { pool } = this;
    const stamp = db.table.accessAt(row);
    const staleness = this.staleness(stamp);
    let at = 0;
    while (at < pool.length && this.staleness(pool[at].stamp) < staleness) at++;
    if (at === 0 && pool.length === POOL_SIZE) return;
    pool.splice(at, 0, { db, key: db.table.keyAt(row), stamp });
    if (pool.length > POOL_SIZE) pool.shift();
  }

  /** Passes over candidates that have been used, removed or made to persist since they were sampled. */
  private takeBest(): Victim | undefined {
    for (let best = this.pool.pop(); best !== undefined; best = this.pool.pop()) {
      const { table } = best.db;
      const row = table.find(best.key);
      if (row === ABSENT || table.accessAt(row) !== best.stamp) continue;
      if (!this.needsExpiry || table.expiryAt(row) !== undefined) return { db: best.db, row };
    }
    return undefined;
  }
}
