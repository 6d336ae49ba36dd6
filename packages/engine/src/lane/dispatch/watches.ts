import { ABSENT } from "../../base/structures/dict.js";
import { Registry } from "../../base/structures/registry.js";
import type { Database } from "../../data/keyspace/database.js";
import type { Client } from "./client.js";

interface WatchedKey {
  readonly db: Database;
  readonly key: string;
  readonly existed: boolean;
}

interface WatchList {
  readonly keys: WatchedKey[];
  /** The first watched key that changed. */
  conflict: WatchedKey | undefined;
}

/** Who is watching which key, for WATCH and EXEC. */
export class Watches {
  private readonly lists = new Map<Client, WatchList>();
  private readonly watchers: Registry<WatchList>[];

  constructor(databaseCount: number) {
    this.watchers = Array.from({ length: databaseCount }, () => new Registry());
  }

  get isEmpty(): boolean {
    return this.lists.size === 0;
  }

  keysIn(dbIndex: number): Iterable<string> {
    return this.watchers[dbIndex].names();
  }

  keyCountIn(dbIndex: number): number {
    return this.watchers[dbIndex].size;
  }

  keysOf(client: Client): string[] {
    return this.lists.get(client)?.keys.map(({ key }) => key) ?? [];
  }

  countFor(client: Client): number {
    return this.lists.get(client)?.keys.length ?? 0;
  }

  add(client: Client, key: string): void {
    const { db } = client;
    const list = this.lists.get(client) ?? { keys: [], conflict: undefined };
    this.lists.set(client, list);
    if (this.watchers[db.index].get(key)?.has(list)) return;
    // The look-up removes a key that has expired. It comes before the watch, or the removal would count as a change.
    list.keys.push({ db, key, existed: db.locate(key) !== ABSENT });
    this.watchers[db.index].add(key, list);
  }

  keyChanged(dbIndex: number, key: string): void {
    for (const list of this.watchers[dbIndex].get(key) ?? []) {
      list.conflict ??= list.keys.find((watched) => watched.key === key && watched.db.index === dbIndex);
    }
  }

  /** Whether a watched key has changed. Unlike `conflictOf`, this looks up no keys, and so expires none. */
  hasSeenChange(client: Client): boolean {
    return this.lists.get(client)?.conflict !== undefined;
  }

  /** A watched key that has changed, or has expired unnoticed. */
  conflictOf(client: Client): WatchedKey | undefined {
    const list = this.isEmpty ? undefined : this.lists.get(client);
    return list?.conflict ?? list?.keys.find(({ db, key, existed }) => existed && db.locate(key) === ABSENT);
  }

  clear(client: Client): void {
    const list = this.isEmpty ? undefined : this.lists.get(client);
    if (list === undefined) return;
    for (const { db, key } of list.keys) this.watchers[db.index].delete(key, list);
    this.lists.delete(client);
  }
}
