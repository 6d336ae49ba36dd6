import type { Reply } from "../../../base/protocol/reply.js";
import type { Client } from "../../../lane/dispatch/client.js";
import type { Lane } from "../../../lane/dispatch/lane.js";
import { type Table, tableReply } from "../aggregation/aggregate.js";
import type { CursorOptions } from "../aggregation/steps.js";
import { failure } from "../errors.js";
import { CURSORS_PER_INDEX_MAX } from "../limits.js";
import { rulesOf } from "../permissions.js";

interface Cursor extends CursorOptions {
  readonly id: number;
  readonly indexName: string;
  /** Only this user may read on, and only under these rules, since the rows were chosen by what it may read. */
  readonly user: Client["user"];
  readonly rules: string;
  readonly table: Table;
  sent: number;
  expiresAtMs: number;
}

/** The answers of FT.AGGREGATE that are being read in parts. They are neither saved nor rolled back. */
export class Cursors {
  private readonly byId = new Map<number, Cursor>();
  private heldBytes = 0;
  private lastId = 0;
  private nextExpiryMs = Infinity;

  constructor(private readonly lane: Lane) {}

  get bytes(): number {
    this.expire();
    return this.heldBytes;
  }

  count(indexName?: string): number {
    this.expire();
    return [...this.byId.values()].filter((cursor) => (indexName ?? cursor.indexName) === cursor.indexName).length;
  }

  /** Replies with the first part. */
  open(client: Client, indexName: string, table: Table, options: CursorOptions): Reply {
    if (table.rows.length >= options.count) {
      if (this.count(indexName) >= CURSORS_PER_INDEX_MAX) throw failure("Too many cursors allocated for index");
      this.lane.memory.reserveData(table.bytes);
    }
    // A client that outlives a restart must not come upon another's cursor under its old id.
    this.lastId = Math.max(this.lastId + 1, this.lane.nowMs);
    const cursor = {
      ...options,
      id: this.lastId,
      indexName,
      user: client.user,
      rules: rulesOf(client),
      table,
      sent: 0,
      expiresAtMs: 0,
    };
    this.byId.set(cursor.id, cursor);
    this.heldBytes += table.bytes;
    return this.read(client, cursor);
  }

  find(client: Client, id: number): Cursor | undefined {
    this.expire();
    const cursor = this.byId.get(id);
    if (cursor?.user !== client.user) return undefined;
    if (cursor.rules === rulesOf(client)) return cursor;
    this.close(cursor);
    return undefined;
  }

  /** As in Redis, a cursor ends with the first part that is not full, even if that is empty. */
  read(client: Client, cursor: Cursor, count = cursor.count): Reply {
    const rows = cursor.table.rows.slice(cursor.sent, cursor.sent + count);
    cursor.sent += rows.length;
    cursor.count = count;
    cursor.expiresAtMs = this.lane.nowMs + cursor.idleMs;
    this.nextExpiryMs = Math.min(this.nextExpiryMs, cursor.expiresAtMs);
    const isDone = rows.length < count;
    if (isDone) this.close(cursor);
    return [tableReply(client.protocol, rows.length === 0 ? 0 : cursor.table.total, rows), isDone ? 0 : cursor.id];
  }

  close(cursor: Cursor): void {
    this.byId.delete(cursor.id);
    this.heldBytes -= cursor.table.bytes;
  }

  closeAllOf(indexName: string): void {
    for (const cursor of this.byId.values()) if (cursor.indexName === indexName) this.close(cursor);
  }

  private expire(): void {
    const { nowMs } = this.lane;
    if (nowMs <= this.nextExpiryMs) return;
    this.nextExpiryMs = Infinity;
    for (const cursor of this.byId.values()) {
      if (cursor.expiresAtMs < nowMs) this.close(cursor);
      else this.nextExpiryMs = Math.min(this.nextExpiryMs, cursor.expiresAtMs);
    }
  }
}
