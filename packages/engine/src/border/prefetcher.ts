import { PREFETCH_KEYS_MAX } from "../base/structures/dict.js";
import type { ReadonlyKeyTable } from "../data/keyspace/key-table.js";
import type { Client } from "../lane/dispatch/client.js";
import type { HostClient } from "../lane/dispatch/host-client.js";

/** A smaller table stays in the processor's cache by itself. */
const TABLE_KEYS_MIN = 10_000;
const KEY_LENGTH_MAX = 256;

/**
 * Gathers the keys of requests that are about to run, and fetches them into the processor's cache together. Commands
 * see no difference. Without it, pipelined SET on 100,000 keys with the log on ran at 0.85 of its speed.
 */
export class Prefetcher {
  private readonly keys: string[] = new Array(PREFETCH_KEYS_MAX).fill("");
  private count = 0;
  private table: ReadonlyKeyTable | undefined;

  get isFull(): boolean {
    return this.count === PREFETCH_KEYS_MAX;
  }

  get isHalfFull(): boolean {
    return this.count >= PREFETCH_KEYS_MAX / 2;
  }

  /** Must not be called once `isFull`. Returns false if this client's further requests are not worth adding. */
  add(client: HostClient, name: string, args: readonly string[]): boolean {
    const { db, lane } = client as Client;
    const { table } = db;
    if (table.size < TABLE_KEYS_MIN || table !== (this.table ?? table)) return false;
    this.table = table;
    const index = lane.commands.find(name, args)?.firstKeyIndex ?? args.length;
    if (index < args.length && args[index].length <= KEY_LENGTH_MAX) this.keys[this.count++] = args[index];
    return true;
  }

  run(): void {
    if (this.count > 1) this.table?.prefetch(this.keys, this.count);
    this.count = 0;
    this.table = undefined;
  }
}
